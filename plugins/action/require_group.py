"""Fails if an inventory group is empty, where Ansible would skip the play and end green."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._core.report import Problem, Refusal, result
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.inventory import misread_hosts


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"name": {"type": "str", "required": True}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        name = arguments["name"]
        if not self.variables["groups"].get(name):
            remedy = f"Pass an inventory with -i, and put the hosts in its group {name}."
            raise Refusal(Problem("inventory_no_hosts", f"The group {name} is missing or empty.", remedy))
        return result(problems=misread_hosts(self.variables["groups"]))
