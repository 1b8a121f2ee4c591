"""Reads an HTCondor pool."""

import os

from .._core.report import Problem, Refusal
from .._core.scheduler import Job, Node, Reading
from . import ads
from .ads import Ad, count

UNIT = "condor.service"
PROOF_USER = "gpufleet-proof"
CLOSED = "/etc/condor/config.d/99-gpufleet-drained.conf"
JOB_STATES = {ads.IDLE: "waiting", ads.HELD: "held"}


def name_of(machine: Ad) -> str:
    return str(machine.get("GpufleetHost") or machine["Machine"])


def as_node(machine: Ad) -> Node:
    cores, gpus = count(machine, "TotalSlotCpus"), count(machine, "TotalSlotGPUs")
    closed = machine.get("GpufleetDrained") or machine["State"] != "Unclaimed" or machine["Activity"] == "Retiring"
    state = "draining" if closed else "ready"
    return Node(name_of(machine), state, cores, cores - count(machine, "Cpus"), gpus, gpus - count(machine, "GPUs"))


def parse(slots: "list[Ad]", jobs: "list[Ad]") -> Reading:
    listed = [
        Job(ads.job_id(job), os.path.basename(job["Cmd"]), job["Owner"], JOB_STATES.get(job["JobStatus"], "running"))
        for job in jobs
    ]
    return Reading("htcondor", sorted(map(as_node, ads.machines(slots))), listed)


def unreachable(error: ads.PoolError) -> Refusal:
    return Refusal(Problem("scheduler_unreachable", f"{error}", "See /var/log/condor on the manager."))


def read(with_jobs: bool = False) -> Reading:
    try:
        return parse(ads.slots(), ads.jobs() if with_jobs else [])
    except ads.PoolError as error:
        raise unreachable(error) from error
