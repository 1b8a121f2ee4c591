"""Refuses an inventory or a set of versions that cannot work, before anything changes."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._report import result
from ..plugin_utils import layout, targets
from ..plugin_utils.action import FleetAction
from ..plugin_utils.inventory import misread_hosts
from ..plugin_utils.plans.nvidia_driver import awaits_first_driver
from ..plugin_utils.versions import stack


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"targets": {"type": "list", "elements": "str", "required": True}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        chosen, groups = layout.targets(arguments["targets"]), self.variables["groups"]
        problems = [*targets.nothing_matched(chosen, groups, self.variables), *targets.shape_problems(chosen, groups)]
        problems += misread_hosts(groups)
        if problems or self.host not in self.store:
            return result(problems=problems)
        stack(context := self.context())
        return {**result(), "first_driver": awaits_first_driver(context)}
