"""Takes or releases a host's lease: one remote call, or two to take over a dead run's."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import Any, ClassVar

from ..module_utils._report import Problem, result
from ..plugin_utils import holder
from ..plugin_utils.action import FleetAction, run_folder


def _contest() -> Path:
    """Exists once this run has met a host that another run holds."""
    return run_folder() / "contested"


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "state": {"type": "str", "choices": ["held", "uncontested", "released"], "required": True},
        "path": {"type": "str"},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return result()
        steps = {"held": self._take, "uncontested": self._give_way, "released": self._release}
        return steps[arguments["state"]](arguments["path"])

    @property
    def _won(self) -> Path:
        """Exists once this run has held the host's lease."""
        return run_folder() / f"{hashlib.sha256(self.host.encode()).hexdigest()}.leased"  # A name may be too long.

    def _call(self, state: str, path: str | None, **more: Any) -> dict[str, Any]:
        me = holder.describe(os.getppid())  # Each task runs in a child of `ansible-playbook`.
        seconds = self.settings()["gpufleet_lock_minutes"] * 60
        return self.module("gpufleet.cluster.lock", state=state, path=path, holder=me, seconds=seconds, **more)

    def _take(self, path: str | None) -> dict[str, Any]:
        outcome = self._call("held", path)
        if (other := outcome.get("other")) and (self.settings()["gpufleet_break_lock"] or not holder.obstacle(other)):
            outcome = self._call("held", path, replacing=other["holder"])
        if other := outcome.get("other"):
            _contest().touch()
            raced = Problem("locked", f"{holder.name(other['holder'])} took this host just now.", "Run again.")
            return result(problems=[holder.obstacle(other) or raced])
        if not outcome.get("failed"):
            self._won.touch()
        return outcome

    def _give_way(self, path: str | None) -> dict[str, Any]:
        """Two runs that each won half the hosts must not both go on."""
        if not _contest().exists():
            return result()
        self._call("released", path)
        cause = "Another run holds some of this run's hosts, so this host was left as it is."
        return result(problems=[Problem("locked", cause, "Run again when that run has ended.")])

    def _release(self, path: str | None) -> dict[str, Any]:
        outcome = self._call("released", path) if self._won.exists() else result()
        if other := outcome.get("other"):
            cause = f"Another run took over this host meanwhile: {holder.name(other['holder'])}."
            return self.announce(result(warnings=[Problem("lock_lost", cause, "When it has ended, run `plan`.")]))
        return outcome
