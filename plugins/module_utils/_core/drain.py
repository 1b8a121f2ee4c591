"""Takes a node out of its scheduler and returns it, the same way for every scheduler.

A mark on the node says that gpufleet drained it. It is written first and removed last, so an interrupted run can be
seen and completed. A node that an admin drained is never returned: an upgrade only holds it out through the restarts
and reboots that would undo the admin's drain, and then hands it back.
"""

import os
import time
from contextlib import suppress
from typing import Any, Callable, Mapping

from . import drain_marks as marks
from . import files
from .drain_marks import Mark, mark_of
from .report import Change, Problem, Refusal, result
from .scheduler import Node
from .systemd import UNITS, Systemd

ARGUMENTS = {
    "state": {"choices": ["drained", "serving"], "required": True},
    "seconds": {"type": "int", "default": 3600},
    "kill": {"type": "bool", "default": False},
    "for_upgrade": {"type": "bool", "default": False},
}
RETURN_SECONDS = 300


class Control:
    """One scheduler's means of draining the node that this runs on. Every method may be called twice."""

    scheduler = ""
    keeps_gpus_open = False
    """Whether its idle daemon stands in the way of reloading the driver."""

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
        """End whatever still runs. It is called once the node is empty, or earlier with consent."""
        raise NotImplementedError

    def reopen(self) -> None:
        raise NotImplementedError

    def how_closed(self) -> str:
        """What `hand_back` needs to know of an admin's drain."""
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
    """An idle node that the scheduler still takes for open may be given work at any moment."""
    return node is None or node.state == "down" or not (_serving(node) or node.cores_used or node.gpus_used)


def eventually(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.25)
    return True


def _serve(control: Control, for_upgrade: bool) -> "dict[str, Any]":
    mark = marks.read(control.scheduler)
    if mark is None or (for_upgrade and not mark.for_upgrade):
        return result()
    if mark.held:
        control.hand_back(mark.held)
        marks.remove(control.scheduler)
        return result(notes=[f"A node that was out of {control.scheduler} before the upgrade stays out."])
    control.reopen()
    if not eventually(lambda: _serving(control.node()), RETURN_SECONDS):
        cause = f"This node did not return to {control.scheduler} within {RETURN_SECONDS} s."
        raise Refusal(Problem("node_missing", cause, "See its daemon's log, then run again."))
    marks.remove(control.scheduler)
    return result([Change(f"{control.scheduler} node", "drained", "serving")])


def _new_mark(control: Control, serving: bool, for_upgrade: bool) -> "Mark | None":
    """None for a node that is not this run's to close, or to return."""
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
        if not eventually(lambda: not control.is_needed(), seconds) and not kill:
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
    eventually(lambda: not _serving(control.node()), 30)
    if not eventually(emptied, deadline - time.monotonic()):
        if not kill:
            _serve(control, for_upgrade)
            raise _timeout(f"{control.scheduler} still ran work on this node after {seconds} s")
        control.stop()
    elif mark and (control.keeps_gpus_open or not mark.held):
        control.stop()
    return result([Change(f"{control.scheduler} node", "serving", "drained")] if serving else [])


def converge(control: Control, asked: Mapping[str, Any]) -> "dict[str, Any]":
    """The result of a module that takes `ARGUMENTS`."""
    if asked["state"] == "serving":
        return _serve(control, asked["for_upgrade"])
    return _drain(control, asked["seconds"], asked["kill"], asked["for_upgrade"])
