"""Reads an HTCondor pool, and drains one of its machines."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._core.drain import RETURN_SECONDS, Control, eventually
from .._core.files import MARK
from .._core.processes import running
from .._core.report import Problem, Refusal
from .._core.scheduler import Job, Node, Reading
from .._core.systemd import Systemd
from . import ads
from .ads import Ad, count

UNIT = "condor.service"
PROOF_USER = "gpufleet-proof"
CLOSED = "/etc/condor/config.d/99-gpufleet-drained.conf"
CLOSED_POLICY = f"""# {MARK}
START = TARGET.Owner =?= "{PROOF_USER}"
CLAIM_WORKLIFE = 0
GpufleetDrained = True
STARTD_ATTRS = $(STARTD_ATTRS) GpufleetDrained
"""
JOB_STATES = {ads.IDLE: "waiting", ads.HELD: "held"}


def name_of(machine: Ad) -> str:
    return str(machine.get("GpufleetHost") or machine["Machine"])


def _node(machine: Ad) -> Node:
    cores, gpus = count(machine, "TotalSlotCpus"), count(machine, "TotalSlotGPUs")
    closed = machine.get("GpufleetDrained") or machine["State"] != "Unclaimed" or machine["Activity"] == "Retiring"
    state = "draining" if closed else "ready"
    return Node(name_of(machine), state, cores, cores - count(machine, "Cpus"), gpus, gpus - count(machine, "GPUs"))


def parse(slots: "list[Ad]", jobs: "list[Ad]") -> Reading:
    listed = [
        Job(ads.job_id(job), os.path.basename(job["Cmd"]), job["Owner"], JOB_STATES.get(job["JobStatus"], "running"))
        for job in jobs
    ]
    return Reading("htcondor", sorted(map(_node, ads.machines(slots))), listed)


def unreachable(error: ads.PoolError) -> Refusal:
    return Refusal(Problem("scheduler_unreachable", f"{error}", "See /var/log/condor on the manager."))


def read(with_jobs: bool = False) -> Reading:
    try:
        return parse(ads.slots(), ads.jobs() if with_jobs else [])
    except ads.PoolError as error:
        raise unreachable(error) from error


class Machine(Control):
    """Drains by policy, since `condor_drain` forgets at a reboot and evicts jobs when their retirement time is up."""

    scheduler = "htcondor"
    keeps_gpus_open = True

    def __init__(self, module: Any) -> None:
        self._module, self._name = module, module.params["name"]
        self._systemd = Systemd(module)

    def _active(self) -> bool:
        return self._systemd.states([UNIT])[UNIT]["ActiveState"] == "active"

    def _ad(self) -> "Ad | None":
        with suppress(ads.PoolError):
            return next((ad for ad in ads.machines(ads.slots()) if name_of(ad) == self._name), None)
        return None

    def _await(self, condition: Any, what: str) -> None:
        if not eventually(condition, RETURN_SECONDS):
            cause = f"This machine's startd did not {what} within {RETURN_SECONDS} s."
            raise Refusal(Problem("drain_failed", cause, "See /var/log/condor/StartLog."))

    def require_scheduler(self) -> None:
        read()

    def node(self) -> "Node | None":
        # The collector's view lags, so this machine's own processes count as work too.
        working = int(running(["condor_starter"]))
        ad = self._ad() if running(["condor_startd"]) else None
        if ad:
            return _node(ad)._replace(cores_used=_node(ad).cores_used or working)
        return Node(self._name, "draining", 0, working) if working else None

    def close(self) -> None:
        Path(CLOSED).write_text(CLOSED_POLICY)
        os.chmod(CLOSED, 0o644)
        if self._active():
            self._systemd.run("reload", UNIT)

    def stop(self) -> None:
        """The other daemons stay up, since this host may be the manager or a submit host too."""

        def stopped() -> bool:
            self._module.run_command(["condor_off", "-fast", "-startd"])  # A master that is starting ignores it.
            return not running(["condor_startd"])

        if self._active():
            self._await(stopped, "stop")

    def start(self) -> None:
        """Run the startd under whatever policy is installed, and wait until the pool lists it."""

        def listed() -> bool:
            if running(["condor_startd"]):
                return self._ad() is not None
            self._module.run_command(["condor_on", "-startd"])
            return False

        self._systemd.run("start", UNIT)
        self._await(listed, "join the pool")

    def _open(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(CLOSED)
        if self._active():
            self._systemd.run("reload", UNIT)

    def reopen(self) -> None:
        self._open()
        self.start()

    def how_closed(self) -> str:
        return "stopped" if not self._active() else "drained" if running(["condor_startd"]) else "off"

    def hold(self) -> None:
        self.close()

    def hand_back(self, how: str) -> None:
        def drained() -> bool:
            ad = self._ad()
            if ad and ad["State"] != "Drained":
                self._module.run_command(["condor_drain", ad["Name"]])
            return bool(ad and ad["State"] == "Drained")

        if how == "drained":
            self.start()
            self._await(drained, "drain again")
        elif how == "off":
            self.stop()
        else:
            self._systemd.run("stop", UNIT)
        self._open()
