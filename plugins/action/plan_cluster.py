"""Plans all hosts of the play from their surveys. It never fails: `host_plan` gives each host its own verdict."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ..module_utils._core.report import Refusal, result
from ..plugin_utils._core import layout, leases
from ..plugin_utils._core.action import UPGRADING, run_folder, run_key
from ..plugin_utils._core.cluster_plan import ClusterPlanner, HostPlan, Member, host_plans, save_unchanged
from ..plugin_utils._core.planning import Context, Settings
from ..plugin_utils._core.targets import Targets, of_host
from ..plugin_utils._core.variables import Variables
from ..plugin_utils._resolver.versions import stack
from . import preflight


class ActionModule(preflight.ActionModule):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        targets, hosts = layout.targets(arguments["targets"]), list(self.variables["ansible_play_hosts"])
        problems, stored = self.problems(targets), host_plans(run_folder())
        plans = dict.fromkeys(hosts, HostPlan(problems=problems)) if problems else self._plan(targets, hosts)
        for host, plan in plans.items():
            stored.save(host, plan)
        save_unchanged(run_folder(), plans)
        if self._display.verbosity >= 3:
            shown = {host: plan.differences for host, plan in plans.items()}
            self._display.vvv(f"plan: {json.dumps(shown, indent=2)}")
        # A run with a limit has no play for the controller, which otherwise looks at the whole inventory.
        return self.announce(result(warnings=self.doubts() if self.variables.get("ansible_limit") else []))

    def _plan(self, targets: Targets, hosts: list[str]) -> dict[str, HostPlan]:
        cache: dict[Any, Any] = {}
        own: dict[str, Settings] = {}
        members = {}
        for host in hosts:
            variables = Variables(self._templar, self.variables_of(host), cache)
            own[host] = variables.settings(self.store.load(host).roles)
            members[host] = self._member(host, targets, variables, own[host])
        if UPGRADING in self.variables or any(member.record.survey["leaving"] for member in members.values()):
            leases.drains_mark().touch()

        common = Context("", {}, {}, frozenset(), dict(self.store), list(self.variables["ansible_play_hosts_all"]))
        groups = {name: list(self.variables["groups"].get(name, ())) for name in layout.groups()}
        planner = ClusterPlanner(targets, groups, members, common, run_key())
        plans = planner.plan()
        for host, plan in plans.items():
            try:
                stack(planner.context(host, own[host]))
            except Refusal as refusal:
                plan.problems = list(refusal.problems)
        return plans

    def _member(self, host: str, targets: Targets, variables: Variables, own: Settings) -> Member:
        record, group_names = self.store.load(host), list(variables.get("group_names"))
        settings, unplanned, surveyed = {}, {}, len(record.survey)
        for name in of_host(targets, group_names):
            settings[name] = {**own, **variables.from_groups(name, self.extra_variables())}
            if reason := self._why_unplanned(name, record.survey, variables, settings[name]):
                unplanned[name] = reason
        if len(record.survey) > surveyed:  # Roles compare a host's inputs with those of a head that does not enter.
            self.store.save(host, record)
        return Member(record, group_names, settings, unplanned)

    def _why_unplanned(self, target: str, survey: Any, variables: Variables, settings: Mapping[str, Any]) -> str | None:
        if UPGRADING in self.variables:
            return "the upgrade has its own plan"
        if survey["lease"]:
            return "it is locked"
        for role in layout.roles_in(target):
            if variables.get(f"{role}_state") == "absent":
                return f"{role}_state is absent"
            if hasattr(planner := layout.planner(role), "controller_inputs"):
                try:
                    survey.update(planner.controller_inputs(settings, variables.get("inventory_dir")))
                except Refusal as refusal:
                    return refusal.problems[0].cause
        return None
