"""Surveys a host for nvidia_driver, and asks its package manager what is on offer only if something must change."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from ..plugin_utils._nvidia_driver.setup import ROLE, run_step, take_note
from . import survey

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class ActionModule(survey.ActionModule):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"final": {"type": "bool", "default": False}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """With `final`, no survey is made: the next plan is the run's last, and reports a pending reboot."""
        if arguments["final"]:
            take_note(self, final=True)
            return {"changed": False}
        outcome = super().act({"roles": [ROLE], "targets": [], "fresh": False})
        if outcome.get("failed"):
            return outcome
        inspected = run_step(self, "inspect")
        if inspected.get("failed"):
            return inspected
        found = self.store[self.host][ROLE]
        found["offer"] = inspected.get("offer")
        take_note(self, final=False, controller=self._is_controller(found["boot_id"]))
        return outcome

    def _is_controller(self, boot_id: str) -> bool:
        """Also true of a controller that reaches its own machine over SSH, or runs in a container on it."""
        local = self._connection.transport == "local"
        return local or (BOOT_ID.exists() and BOOT_ID.read_text().strip() == boot_id)
