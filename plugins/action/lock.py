"""Takes or releases a host's lease: one remote call, or two to take over a dead run's."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any, ClassVar

from ..module_utils._report import Problem, result
from ..plugin_utils import holder, leases
from ..plugin_utils.action import FleetAction, run_folder


def _contest() -> Path:
    """Exists once this run has met a host that another run holds."""
    return run_folder() / "contested"


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "state": {"type": "str", "choices": ["held", "uncontested", "released", "expiring"], "required": True},
        "path": {"type": "str"},
        "drains": {"type": "int", "default": 1},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return result()
        self._leases, settings = leases.held(run_folder()), self.settings()
        self._spare = settings["gpufleet_lock_minutes"] * 60
        drains = max(arguments["drains"], 1) * leases.drains_expected(run_folder())
        self._seconds = self._spare + drains * settings["gpufleet_drain_seconds"]
        if arguments["state"] == "expiring":
            return {**result(), "hosts": self._expiring()}
        steps = {"held": self._take, "uncontested": self._give_way, "released": self._release}
        return steps[arguments["state"]](arguments["path"])

    def _expiring(self) -> list[str]:
        """The hosts whose leases would not outlast the next wait by half of `gpufleet_lock_minutes`."""
        needed = time.time() + self._seconds - self._spare / 2
        return [host for host in self._leases.hosts() if 0 < self._leases.load(host).expires < needed]

    def _call(self, state: str, path: str | None, **more: Any) -> dict[str, Any]:
        me = holder.describe(os.getppid())  # Each task runs in a child of `ansible-playbook`.
        return self.module("gpufleet.cluster.lock", state=state, path=path, holder=me, seconds=self._seconds, **more)

    def _take(self, path: str | None) -> dict[str, Any]:
        lease = leases.Lease(time.time() + self._seconds)
        outcome = self._call("held", path)
        if (other := outcome.get("other")) and (self.settings()["gpufleet_break_lock"] or not holder.obstacle(other)):
            outcome = self._call("held", path, replacing=other["holder"])
        if other := outcome.get("other"):
            _contest().touch()
            raced = Problem("locked", f"{holder.name(other['holder'])} took this host just now.", "Run again.")
            return result(problems=[holder.obstacle(other) or raced])
        if not outcome.get("failed"):
            self._leases.save(self.host, lease)
        return outcome

    def _give_way(self, path: str | None) -> dict[str, Any]:
        """Two runs that each won half the hosts must not both go on."""
        if not _contest().exists():
            return result()
        self._release(path)
        cause = "Another run holds some of this run's hosts, so this host was left as it is."
        return result(problems=[Problem("locked", cause, "Run again when that run has ended.")])

    def _release(self, path: str | None) -> dict[str, Any]:
        outcome = self._call("released", path) if self._leases.load(self.host).expires else result()
        self._leases.save(self.host, leases.Lease())
        if other := outcome.get("other"):
            cause = f"Another run took over this host meanwhile: {holder.name(other['holder'])}."
            return self.announce(result(warnings=[Problem("lock_lost", cause, "When it has ended, run `plan`.")]))
        return outcome
