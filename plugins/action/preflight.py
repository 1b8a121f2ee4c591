"""Refuses an inventory or a set of versions that cannot work, before anything changes."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._core.report import Problem, result
from ..plugin_utils._core import inventory, layout, leases, spelling, targets
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._nvidia_driver.plan import awaits_first_driver
from ..plugin_utils._resolver.versions import stack


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"targets": {"type": "list", "elements": "str", "required": True}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        chosen, groups = layout.targets(arguments["targets"]), self.variables["groups"]
        problems = [*targets.nothing_matched(chosen, groups, self.variables), *inventory.misread_hosts(groups)]
        problems += targets.shape_problems(chosen, groups)
        problems = problems or list(targets.missing_workers(chosen, groups, self.variables["hostvars"]))
        # The controller's own play looks at the whole inventory. A run with a limit has no such play.
        is_first = self.variables["ansible_play_hosts"][0] == self.host
        speaks = self.host not in self.store or (is_first and self.variables.get("ansible_limit"))
        outcome = self.announce(result(problems=problems, warnings=self._doubts() if speaks else []))
        if problems or self.host not in self.store:
            return outcome
        stack(context := self.context())
        if context.survey["leaving"] or "__gpufleet_upgrading" in self.variables:
            leases.drains_mark().touch()
        workspace_users = context.settings.get("cuda_workspace_users", [])
        return {**outcome, "first_driver": awaits_first_driver(context), "workspace_users": workspace_users}

    def _doubts(self) -> list[Problem]:
        groups, hostvars = self.variables["groups"], self.variables["hostvars"]
        doubts = list(inventory.unused_hosts(groups))
        if spelling.CHECKED not in self.variables:
            written = {host: hostvars.raw_get(host) for host in [*groups["all"], "localhost"]}
            doubts += spelling.check(
                spelling.Known.read(), groups, written, self.variables["ansible_inventory_sources"]
            )
        return doubts
