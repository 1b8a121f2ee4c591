"""Kills a first install at a seeded point, and runs it again."""

import hashlib
import random
import select
import subprocess
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from gpufleet._processes import end_ssh_masters
from gpufleet.lab import Lab
from integration.faults import machines
from integration.faults.watching import DEADLINE, watched
from standins.file_server import serve
from support.ansible import Run, play
from support.snapshot import snapshot

PLAYBOOK = Path(__file__).with_name("first_install.yml")
TRIPWIRE = Path(__file__).with_name("tripwire.py").read_text()
NODE = "node"
SEED = 1
KINDS = {"driver": 6, "packages": 8, "download": 4, "unpack": 4, "task": 8}


class Point(NamedTuple):
    kind: str
    share: float
    """How far the install has come: in lines of dpkg's log, time, bytes downloaded, or files unpacked."""
    victim: str

    def __str__(self):
        return f"{self.victim}-{self.kind}-{self.share:.0%}".rstrip("%")


def points():
    """One random point in each equal part of each kind's range."""
    chance = random.Random(SEED)
    return [
        Point(kind, (part + chance.random()) / parts, ("controller", "node")[part % 2])
        for kind, parts in KINDS.items()
        for part in range(parts)
    ]


class Undisturbed(NamedTuple):
    state: dict
    seconds: list
    """Of each task."""
    ranges: dict
    """Kind of point -> what the tripwire counts, from its first value to its last."""


class Aftermath(NamedTuple):
    task: str
    prediction: Run
    state_when_killed: dict
    recovery: Run
    state: dict
    temporary_files: list


@contextmanager
def _bare_machine(name):
    data = machines.padded_runfile()
    with (
        Lab(f"test-kill-{name}", [machines.node(NODE, "gpu")]) as lab,
        serve({"cuda.run": data}, lab.gateway) as server,
    ):
        server.seconds_per_mib = 0.1
        entry = {"version": machines.CUDA, "url": f"{server.url}/cuda.run"}
        lab.vars = machines.SETTINGS | {
            "gpufleet_host_root": "/opt/standin/host",
            "nvidia_driver_repository": "http://127.0.0.1:8765/nvidia",
            "cuda_version": machines.CUDA,
            "gpufleet_catalogue": {"cuda": [entry | {"checksum": f"sha256:{hashlib.sha256(data).hexdigest()}"}]},
        }
        lab.save()
        machines.use_packages(lab, NODE)
        machines.add_gpu(lab, NODE)
        yield lab, len(data)


def undisturbed():
    with _bare_machine("never") as (lab, size):

        def dpkg_log():
            return lab.run(NODE, "cat", "/var/log/dpkg.log").splitlines()

        before = len(dpkg_log())
        with watched(lab, PLAYBOOK) as run:
            run.finish().ok()
        seconds = [after.start - task.start for task, after in pairwise(run.tasks)]
        assert play(lab, PLAYBOOK, "--check").ok().changed == 0
        lab.run(
            NODE, "sh", "-ec", "nvidia-smi -L; /usr/local/cuda/bin/nvcc; /opt/gpufleet/jdk/bin/keytool -list -cacerts"
        )
        log = dpkg_log()
        after_driver = max(number for number, line in enumerate(log, 1) if "nvidia" in line)
        ranges = {
            "driver": range(before + 1, after_driver),
            "packages": range(after_driver + 1, len(log)),
            "download": range(1, size),
            "unpack": range(1, 2 * machines.CUDA_FILES),
            "task": range(1),
        }
        return Undisturbed(snapshot(lab, NODE), seconds, ranges)


@contextmanager
def _tripwire(lab, kind, amount):
    command = ["python3", "-c", TRIPWIRE, kind, str(amount), str(machines.CUDA_FILES)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["docker", "exec", "--interactive", lab.container(NODE), *command], **pipes) as wire:
        try:
            assert wire.stdout.readline() == "armed\n"
            yield wire
        finally:
            wire.kill()


def _reach_task(run, seconds, share):
    """The task in which the undisturbed run passed `share` of its time, and the same time within it."""
    moment = share * sum(seconds[:-1])
    index, end = next((index, end) for index, end in enumerate(accumulate(seconds)) if end > moment)
    run.wait_until(lambda: len(run.tasks) > index)
    run.wait_until(lambda: len(run.tasks) > index + 1 or run.spent_in_task() >= moment - end + seconds[index])


def _lose_power(lab, run):
    subprocess.run(["docker", "kill", lab.container(NODE)], check=True, capture_output=True)
    lab.stop(NODE)
    assert run.finish().rc != 0
    lab.start(NODE)
    lab.run(NODE, "/usr/sbin/shutdown")  # Boots the stand-in kernel.


def _recover(lab, wire):
    """What a dead controller left running stays frozen until the next run has to wait for it, as for a long build."""
    with watched(lab, PLAYBOOK) as run:
        run.wait_until(lambda: run.spent_in_task() > 3 and "Survey" not in run.tasks[-1].name)
        wire.stdin.close()
        recovery = run.finish()
    wire.wait(DEADLINE)
    return recovery


def kill_at(point, reference):
    with _bare_machine(str(point)) as (lab, _):
        amounts = reference.ranges[point.kind]
        with _tripwire(lab, point.kind, amounts[int(point.share * len(amounts))]) as wire:
            with watched(lab, PLAYBOOK) as run:
                if point.kind == "task":
                    _reach_task(run, reference.seconds, point.share)
                    print(file=wire.stdin, flush=True)
                assert run.wait_until(lambda: select.select([wire.stdout], [], [], 0)[0]), run.finish().output
                assert wire.stdout.readline() == "frozen\n"
                task = run.tasks[-1].name
                if point.victim == "node":
                    _lose_power(lab, run)
            end_ssh_masters(lab.connections)
            prediction, then = play(lab, PLAYBOOK, "--check"), snapshot(lab, NODE)
            recovery = _recover(lab, wire)
        temporary = lab.run(NODE, "find", "/tmp", "/var/tmp", "-name", "gpufleet*", "-o", "-name", "cuda*").split()
        return Aftermath(task, prediction, then, recovery, snapshot(lab, NODE), temporary)
