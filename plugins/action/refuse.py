"""Fails a host with problems that a plan held back, so that the rest of the role could run first."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._core.report import Problem, result
from ..plugin_utils._core.action import FleetAction


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"problems": {"type": "list", "elements": "dict", "required": True}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return result(problems=[Problem(**problem) for problem in arguments["problems"]])
