"""Runs one step of the role nvidia_driver, as its planner wants it."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._nvidia_driver.setup import run_step, take_note


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"step": {"type": "str", "required": True}, "runfile": {"type": "str"}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        outcome = run_step(self, arguments["step"], arguments["runfile"])
        take_note(self, users=outcome.pop("users", []))
        return outcome
