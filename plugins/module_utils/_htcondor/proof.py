"""Runs a job through `runjob` on every idle machine, or on a drained one, with all of that machine's GPUs.

Like users' jobs, it starts in their work folder, and its files are copied only where HTCondor takes that for unshared.
"""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Iterator, Mapping

from .._core.proof import Proof
from .._core.report import Problem, Refusal
from .._core.scheduler import Node
from .._core.waiting import attempts
from . import ads
from . import scheduler as htcondor

RUNJOB = "/opt/bin/runjob"
CLEAN_UP_SECONDS = 10

DESCRIPTION = """executable = {program}
should_transfer_files = {transfer}
request_memory = 64
request_disk = 1024
batch_name = gpufleet closing job
periodic_remove = time() - QDate > {seconds}
"""
JOB = """
arguments = /bin/cat {number}.in {number}.out
transfer_input_files = {number}.in
error = {number}.err
request_gpus = {gpus}
requirements = TARGET.Machine == {machine}
queue
"""


def _queued(proof: Proof, folder: str, cluster: str) -> "dict[int, ads.Ad]":
    query = ["condor_q", cluster, "-json", "-attributes", ads.JOB_ATTRIBUTES]
    return {job["ProcId"]: job for job in ads.parse(proof.run(query, folder))}


def _taken_by_others(cluster: str) -> "set[str]":
    """The machines that run a job of another cluster, or have been closed."""
    slots = ads.slots()
    working = {htcondor.name_of(ad) for ad in slots if ad.get("JobId", f"{cluster}.").partition(".")[0] != cluster}
    return working | {node.name for node in htcondor.parse(slots, []).nodes if node.state != "ready"}


def _wait(proof: Proof, folder: str, cluster: str, nodes: "list[Node]") -> "set[str]":
    """Wait for the jobs. Returns the machines that other work claimed first; a drained one is never among them."""
    names, drained = [node.name for node in nodes], {node.name for node in nodes if node.state != "ready"}
    for _ in attempts(proof.seconds_left - CLEAN_UP_SECONDS, 0.5):
        queued = _queued(proof, folder, cluster)
        for number, job in queued.items():
            if job["JobStatus"] == ads.HELD:
                raise proof.failed("was held on {}: {}".format(names[number], job.get("HoldReason")))
        left = {names[number] for number in queued}
        if all(job["JobStatus"] == ads.IDLE for job in queued.values()) and left <= _taken_by_others(cluster) - drained:
            return left
    raise proof.failed("did not end in time on {}. See /var/log/condor there.".format(", ".join(sorted(left))))


def _check(proof: Proof, folder: str, number: int, node: Node) -> None:
    output, errors = (Path(folder, f"{number}.{suffix}") for suffix in ("out", "err"))
    said = output.read_text().split() if output.exists() else None
    if said != ["gpus", *map(str, range(node.gpus))]:
        raise proof.failed(f"was given {said} on {node.name}, which has {node.gpus} GPUs. {errors.read_text()}")


@contextmanager
def _job_folder(proof: Proof, parent: "str | None") -> Iterator[str]:
    """The job's account has another UID on each host, so the folder is open to all who know its name."""
    with proof.folder(parent) as outer:
        os.chmod(outer, 0o711)
        folder = tempfile.mkdtemp(dir=outer)
        os.chmod(folder, 0o777)
        yield folder


def _open_to_all(log: Path) -> None:
    """Create the log world-writable, for the job's UID, and owned by the submitter, for file transfer."""
    log.touch()
    shutil.chown(str(log), htcondor.PROOF_USER)
    log.chmod(0o666)


def _is_writable(folder: str) -> bool:
    """False on an NFS export with root squashing, for example."""
    try:
        os.makedirs(folder, exist_ok=True)
        os.rmdir(tempfile.mkdtemp(dir=folder))
    except OSError:
        return False
    return True


def _run(proof: Proof, idle: "list[Node]", machines: Mapping[str, str], parent: "str | None") -> "list[Node]":
    """The nodes on which the job ran. Without a `parent`, its files are copied in any case."""
    with _job_folder(proof, parent) as folder:
        transfer = "IF_NEEDED" if parent else "YES"
        # With a limit of its own, the job does not stay in the queue if this run is killed.
        description = DESCRIPTION.format(program=RUNJOB, transfer=transfer, seconds=int(proof.seconds_left))
        for number, node in enumerate(idle):
            Path(folder, f"{number}.in").write_text("gpus GPU_ID" if node.gpus else "gpus")
            _open_to_all(Path(folder, f"{number}.err"))
            description += JOB.format(number=number, gpus=node.gpus, machine=json.dumps(machines[node.name]))
        Path(folder, "cmd").write_text(description)
        cluster = proof.run(["condor_submit", "-terse", "cmd"], folder).splitlines()[-1].partition(".")[0]
        try:
            taken = _wait(proof, folder, cluster, idle)
        finally:
            with suppress(Refusal):  # All have ended already.
                proof.run(["condor_rm", cluster], folder)
        ran = {number: node for number, node in enumerate(idle) if node.name not in taken}
        for number, node in ran.items():
            _check(proof, folder, number, node)
    return list(ran.values())


def prove(asked: Mapping[str, Any]) -> "dict[str, Any]":
    proof = Proof("htcondor", htcondor.PROOF_USER, asked["seconds"])
    parent = asked["folder"] if _is_writable(asked["folder"]) else None
    try:
        slots = ads.slots()
        nodes = htcondor.parse(slots, []).nodes
        if asked["drained"]:
            nodes = [node for node in nodes if node.name == asked["drained"]]
            if not nodes:
                raise proof.failed("was meant for {drained}, which the pool does not list.".format(**asked))
        idle = [node for node in nodes if node.idle or asked["drained"]]
        ran = _run(proof, idle, {htcondor.name_of(ad): ad["Machine"] for ad in slots}, parent) if idle else []
    except ads.PoolError as error:
        raise htcondor.unreachable(error) from error
    answer = f"{len(ran)} machines ran a job, with {sum(node.gpus for node in ran)} GPUs" if ran else None
    cause = "root cannot write in {folder}, so the closing job did not try that folder.".format(**asked)
    untried = [] if parent else [Problem("unproved", cause, "Submit a job from there as one of the users.")]
    return proof.verdict(answer, (node.name for node in ran), (node.name for node in nodes if node not in ran), untried)
