"""Runs a job through `runjob` on every idle machine, or on a drained one, with all of that machine's GPUs."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Mapping

from .._proof import Proof
from .._report import Refusal
from ..schedulers import htcondor
from ..schedulers.common import Node
from . import ads

RUNJOB = "/opt/bin/runjob"
CLEAN_UP_SECONDS = 10

DESCRIPTION = f"""executable = {RUNJOB}
should_transfer_files = YES
request_memory = 64
request_disk = 1024
batch_name = gpufleet closing job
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
    """Wait for the jobs. Gives the machines that other work took first, which a drained one cannot be."""
    names, drained = [node.name for node in nodes], {node.name for node in nodes if node.state != "ready"}
    while True:
        queued = _queued(proof, folder, cluster)
        for number, job in queued.items():
            if job["JobStatus"] == ads.HELD:
                raise proof.failed("was held on {}: {}".format(names[number], job.get("HoldReason")))
        left = {names[number] for number in queued}
        if all(job["JobStatus"] == ads.IDLE for job in queued.values()) and left <= _taken_by_others(cluster) - drained:
            return left
        if proof.seconds_left < CLEAN_UP_SECONDS:
            raise proof.failed("did not end in time on {}. See /var/log/condor there.".format(", ".join(sorted(left))))
        time.sleep(0.5)


def _check(proof: Proof, folder: str, number: int, node: Node) -> None:
    output, errors = (Path(folder, f"{number}.{suffix}") for suffix in ("out", "err"))
    said = output.read_text().split() if output.exists() else None
    if said != ["gpus", *map(str, range(node.gpus))]:
        raise proof.failed(f"was given {said} on {node.name}, which has {node.gpus} GPUs. {errors.read_text()}")


def _run(proof: Proof, idle: "list[Node]", machines: Mapping[str, str]) -> "list[Node]":
    """The nodes on which the job ran."""
    with proof.folder() as folder:
        description = DESCRIPTION
        for number, node in enumerate(idle):
            Path(folder, f"{number}.in").write_text("gpus GPU_ID" if node.gpus else "gpus")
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
    proof = Proof("htcondor", asked["user"], asked["seconds"])
    try:
        slots = ads.slots()
        nodes = htcondor.parse(slots, []).nodes
        if asked["drained"]:
            nodes = [node for node in nodes if node.name == asked["drained"]]
            if not nodes:
                raise proof.failed("was meant for {drained}, which the pool does not list.".format(**asked))
        idle = [node for node in nodes if node.idle or asked["drained"]]
        ran = _run(proof, idle, {htcondor.name_of(ad): ad["Machine"] for ad in slots}) if idle else []
    except ads.PoolError as error:
        raise htcondor.unreachable(error) from error
    answer = f"{len(ran)} machines ran a job, with {sum(node.gpus for node in ran)} GPUs" if ran else None
    return proof.verdict(answer, (node.name for node in ran), (node.name for node in nodes if node not in ran))
