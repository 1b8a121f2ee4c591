"""Refuses an inventory that cannot work, and warns of what Ansible would misread in it."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._core.report import Problem, result
from ..plugin_utils._core import inventory, layout, spelling, targets
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.ansible_internals import untemplated


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"targets": {"type": "list", "elements": "str", "required": True}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.announce(
            result(problems=self.problems(layout.targets(arguments["targets"])), warnings=self.doubts())
        )

    def problems(self, chosen: targets.Targets) -> list[Problem]:
        groups = self.variables["groups"]
        problems = [*targets.nothing_matched(chosen, groups, self.variables), *inventory.misread_hosts(groups)]
        problems += targets.shape_problems(chosen, groups)
        return problems or list(targets.missing_workers(chosen, groups, self.variables["hostvars"]))

    def doubts(self) -> list[Problem]:
        groups, hostvars = self.variables["groups"], self.variables["hostvars"]
        doubts = list(inventory.unused_hosts(groups))
        if spelling.CHECKED not in self.variables:
            written = {host: untemplated(hostvars, host) for host in [*groups["all"], "localhost"]}
            sources = self.variables["ansible_inventory_sources"]
            doubts += spelling.check(spelling.Known.read(), groups, written, sources)
        return doubts
