"""Drains the local HTCondor machine."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable

from .._core.commands import execute
from .._core.drain import RETURN_SECONDS, Control
from .._core.files import MARK
from .._core.processes import running
from .._core.report import Problem, Refusal
from .._core.scheduler import Node
from .._core.systemd import Systemd
from .._core.waiting import wait_until
from . import ads
from .ads import Ad
from .scheduler import CLOSED, PROOF_USER, UNIT, as_node, name_of, read

CLOSED_POLICY = f"""# {MARK}
START = TARGET.Owner =?= "{PROOF_USER}"
CLAIM_WORKLIFE = 0
GpufleetDrained = True
STARTD_ATTRS = $(STARTD_ATTRS) GpufleetDrained
"""


class Machine(Control):
    """Drains by policy, since `condor_drain` forgets at a reboot and evicts jobs when their retirement time is up."""

    scheduler = "htcondor"
    keeps_gpus_open = True

    def __init__(self, module: Any) -> None:
        self._name = module.params["name"]
        self._systemd = Systemd(module)

    def _active(self) -> bool:
        return self._systemd.states([UNIT])[UNIT]["ActiveState"] == "active"

    def _ad(self) -> "Ad | None":
        with suppress(ads.PoolError):
            return next((ad for ad in ads.machines(ads.slots()) if name_of(ad) == self._name), None)
        return None

    def _await(self, condition: Callable[[], bool], what: str) -> None:
        if not wait_until(condition, RETURN_SECONDS):
            cause = f"This machine's startd did not {what} within {RETURN_SECONDS} s."
            raise Refusal(Problem("drain_failed", cause, "See /var/log/condor/StartLog."))

    def require_scheduler(self) -> None:
        read()

    def node(self) -> "Node | None":
        # The collector's view lags, so this machine's own processes count as work too.
        working = int(running(["condor_starter"]))
        ad = self._ad() if running(["condor_startd"]) else None
        if ad:
            return as_node(ad)._replace(cores_used=as_node(ad).cores_used or working)
        return Node(self._name, "draining", 0, working) if working else None

    def close(self) -> None:
        Path(CLOSED).write_text(CLOSED_POLICY)
        os.chmod(CLOSED, 0o644)
        if self._active():
            self._systemd.run("reload", UNIT)

    def stop(self) -> None:
        """The other daemons stay up, since this host may be the manager or a submit host too."""

        def stopped() -> bool:
            execute(["condor_off", "-fast", "-startd"])  # A master that is starting ignores it.
            return not running(["condor_startd"])

        if self._active():
            self._await(stopped, "stop")

    def start(self) -> None:
        """Run the startd under whatever policy is installed, and wait until the pool lists it."""

        def listed() -> bool:
            if running(["condor_startd"]):
                return self._ad() is not None
            execute(["condor_on", "-startd"])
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
                execute(["condor_drain", ad["Name"]])
            return bool(ad and ad["State"] == "Drained")

        if how == "drained":
            self.start()
            self._await(drained, "drain again")
        elif how == "off":
            self.stop()
        else:
            self._systemd.run("stop", UNIT)
        self._open()
