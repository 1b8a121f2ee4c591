"""Takes a node out of its scheduler and returns it, the same way for every scheduler.

A mark on the node says that gpufleet drained it. It is written first and removed last, so an interrupted run can be
seen and completed. A node that an admin drained is never returned: an upgrade only holds it out through the restarts
and reboots that would undo the admin's drain, and then hands it back.
"""

import os
import time
from contextlib import suppress
from typing import Any, Mapping

from . import drain_marks as marks
from . import files
from .drain_marks import Mark, mark_of
from .report import Change, Problem, Refusal, result
from .scheduler import Node
from .systemd import UNITS, Systemd
from .waiting import wait_until

ARGUMENTS = {
    "state": {"choices": ["drained", "serving"], "required": True},
    "seconds": {"type": "int", "default": 3600},
    "kill": {"type": "bool", "default": False},
    "for_upgrade": {"type": "bool", "default": False},
}
RETURN_SECONDS = 300


class Control:
    """How one scheduler drains the local node. Every method must be idempotent."""

    scheduler = ""
    keeps_gpus_open = False
    """Whether its idle daemon holds the GPUs open, which blocks reloading the driver."""

    def require_scheduler(self) -> None:
        """Refuse if the scheduler cannot be asked, since `node` would then look drained."""

    def node(self) -> "Node | None":
        """The node as the scheduler sees it now."""
        raise NotImplementedError

    def is_needed(self) -> bool:
        """Whether waiting jobs would fail if the node closed now."""
        return False

    def close(self) -> None:
        """Take no new work, also after a reboot, and leave running work alone."""
        raise NotImplementedError

    def stop(self) -> None:
        """End whatever still runs. Called once the node is empty, or at the timeout if `kill` is set."""
        raise NotImplementedError

    def reopen(self) -> None:
        raise NotImplementedError

    def how_closed(self) -> str:
        """How an admin drained the node, for `hand_back` to restore."""
        return "stopped"

    def hold(self) -> None:
        """Make an admin's drain outlast a restart or a reboot."""

    def hand_back(self, how: str) -> None:
        """Undo `hold`, and leave the node drained as the admin had it."""


class UnitControl(Control):
    """For a daemon that has a systemd unit to itself."""

    def __init__(self, module: Any, unit: str) -> None:
        self._systemd, self._unit = Systemd(module), unit
        self._held = f"{UNITS}/{unit}.d/gpufleet-held.conf"

    def hold(self) -> None:
        text = f"# {files.MARK}\n[Unit]\nConditionPathExists=!{mark_of(self.scheduler)}\n"
        files.write({"path": self._held, "owner": "root", "group": "root", "mode": "0644"}, text.encode())
        self._systemd.run("daemon-reload")

    def hand_back(self, how: str) -> None:
        with suppress(OSError):  # The folder may hold other files.
            os.unlink(self._held)
            os.rmdir(os.path.dirname(self._held))
        self._systemd.run("daemon-reload")


def _serving(node: "Node | None") -> bool:
    return node is not None and node.state == "ready"


def _empty(node: "Node | None") -> bool:
    """An idle node that is still serving does not count, since it may be given work at any moment."""
    return node is None or node.state == "down" or not (_serving(node) or node.cores_used or node.gpus_used)


def _serve(control: Control, for_upgrade: bool) -> "dict[str, Any]":
    mark = marks.read(control.scheduler)
    if mark is None or (for_upgrade and not mark.for_upgrade):
        return result()
    if mark.held:
        control.hand_back(mark.held)
        marks.remove(control.scheduler)
        return result(notes=[f"A node that was out of {control.scheduler} before the upgrade stays out."])
    control.reopen()
    if not wait_until(lambda: _serving(control.node()), RETURN_SECONDS):
        cause = f"This node did not return to {control.scheduler} within {RETURN_SECONDS} s."
        raise Refusal(Problem("node_missing", cause, "See its daemon's log, then run again."))
    marks.remove(control.scheduler)
    return result([Change(f"{control.scheduler} node", "drained", "serving")])


def _new_mark(control: Control, serving: bool, for_upgrade: bool) -> "Mark | None":
    """The mark to write, or None if this run must neither close the node nor return it."""
    earlier = marks.read(control.scheduler)
    if earlier and (earlier.for_upgrade or not for_upgrade):
        return Mark(for_upgrade, earlier.held, os.getpid())
    if serving:
        return Mark(for_upgrade, None, os.getpid())
    return Mark(True, control.how_closed(), os.getpid()) if for_upgrade and not earlier else None


def _timeout(why: str) -> Refusal:
    remedy = "Run again later, raise gpufleet_drain_seconds, or set gpufleet_drain_kill=true to end that work."
    return Refusal(Problem("drain_timeout", f"{why}, so the node was left as it was.", remedy))


def _drain(control: Control, seconds: int, kill: bool, for_upgrade: bool) -> "dict[str, Any]":
    deadline = time.monotonic() + seconds
    if for_upgrade:
        control.require_scheduler()
        if not wait_until(lambda: not control.is_needed(), seconds) and not kill:
            raise _timeout(f"After {seconds} s, {control.scheduler} still had jobs that wait for this node")
    serving = _serving(control.node())
    mark = _new_mark(control, serving, for_upgrade)
    if mark:
        marks.write(control.scheduler, mark)
        (control.hold if mark.held else control.close)()

    def emptied() -> bool:
        if mark and marks.read(control.scheduler) != mark:
            raise Refusal(Problem("lock_lost", "Another run took over this node's drain.", "Let it end."))
        return _empty(control.node())

    # However short the wait for jobs, the scheduler gets time to learn that the node is closed.
    wait_until(lambda: not _serving(control.node()), 30)
    if not wait_until(emptied, deadline - time.monotonic()):
        if not kill:
            _serve(control, for_upgrade)
            raise _timeout(f"{control.scheduler} still ran work on this node after {seconds} s")
        control.stop()
    elif mark and (control.keeps_gpus_open or not mark.held):
        control.stop()
    return result([Change(f"{control.scheduler} node", "serving", "drained")] if serving else [])


def converge(control: Control, asked: Mapping[str, Any]) -> "dict[str, Any]":
    """Drain or return the node as a module's `ARGUMENTS` ask, and return the module's result."""
    if asked["state"] == "serving":
        return _serve(control, asked["for_upgrade"])
    return _drain(control, asked["seconds"], asked["kill"], asked["for_upgrade"])
