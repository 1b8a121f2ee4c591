"""Takes, renews or releases a host's lease."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._core.report import Problem, result
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.leases import Lock, contest_mark


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "state": {
            "type": "str",
            "choices": ["held", "uncontested", "released", "suspended", "listed"],
            "required": True,
        },
        "path": {"type": "str"},
        "drains": {"type": "int", "default": 1},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return {**result(), "held": [], "expiring": []}
        state, lock = arguments["state"], Lock(self, arguments["path"], arguments["drains"])
        if state == "listed":
            return {**result(), "held": list(lock.held_hosts()), "expiring": lock.expiring_hosts()}
        if state == "held":
            return lock.take()
        return self._give_way(lock) if state == "uncontested" else lock.release(suspend=state == "suspended")

    def _give_way(self, lock: Lock) -> dict[str, Any]:
        """Two runs that each won half the hosts must not both go on."""
        if not contest_mark().exists():
            return result()
        lock.release()
        cause = "Another run holds some of this run's hosts, so this host was left as it is."
        return result(problems=[Problem("locked", cause, "Run again when that run has ended.")])
