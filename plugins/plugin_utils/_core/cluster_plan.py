"""Plans every host of a run in one step, and says which of them enter each target's building plays.

It runs the planners that the roles run, compares their `service` with the survey, and calls two more functions that a
planner may have:

- `managed(context)` stands in for a `service` that needs secrets, and gives it their fingerprints;
- `health(context)` gives a `Plan` whose changes are what is amiss with the running daemons.

All this reads what the planner's `cluster_needs(host, settings)` adds to the playbook's survey. A planner that refuses
sends its host to the building play, where earlier roles may mend the cause, and the refusal stands if they do not.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils._core.report import Refusal
from . import layout, managed
from .planning import Context, Plan, Settings, merged
from .store import PerHostStore, Record
from .targets import Groups, Targets, roles_to_run


class Member(NamedTuple):
    """A surveyed host of the run."""

    record: Record
    group_names: Collection[str]
    settings: Mapping[str, Settings]
    """For each of its targets."""
    unplanned: Mapping[str, str]
    """The targets that it enters whatever their planners would say, each with the reason."""


@dataclass
class HostPlan:
    roles: dict[str, list[str]] = field(default_factory=dict)
    """For each of its targets, the roles that it gets."""
    differences: dict[str, list[str]] = field(default_factory=dict)
    """For each target whose building plays it enters, the reasons."""
    disrupts: list[str] = field(default_factory=list)
    """The targets in which a daemon may restart."""
    reports: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each target, the `warnings`, `notes` and `facts` to report if it does not enter."""
    absent: list[str] = field(default_factory=list)
    """The roles that it is to be without."""
    problems: list[Any] = field(default_factory=list)
    """Why it may not go on at all."""

    def add(self, target: str, reason: str, disrupts: bool = False) -> None:
        self.differences.setdefault(target, []).append(reason)
        if disrupts and target not in self.disrupts:
            self.disrupts.append(target)


def host_plans(run_folder: Path) -> PerHostStore[HostPlan]:
    return PerHostStore(run_folder / "plans", HostPlan)


def save_unchanged(run_folder: Path, plans: Mapping[str, HostPlan]) -> None:
    """Keep, for the plays' host patterns, which hosts need no work in each target and in `all`."""
    found = {"all": [host for host, plan in plans.items() if not plan.differences]}
    for host, plan in plans.items():
        for target in plan.roles.keys() - plan.differences.keys():
            found.setdefault(target, []).append(host)
    (run_folder / "unchanged").write_text(json.dumps(found), encoding="utf-8")


def unchanged_hosts(run_folder: Path, target: str) -> set[str]:
    path = run_folder / "unchanged"
    return set(json.loads(path.read_bytes()).get(target, ())) if path.exists() else set()


def request_of(role: str, context: Context) -> dict[str, Any]:
    """What the role would give the module `service`."""
    planner = layout.planner(role)
    if hasattr(planner, "managed"):
        return dict(planner.managed(context))
    return dict(planner.service(context, {})) if hasattr(planner, "service") else {}


class ClusterPlanner:
    def __init__(self, targets: Targets, groups: Groups, members: Mapping[str, Member], common: Context, key: str):
        """`common` has the peers, the run's hosts and the cache. `key` is that of the surveys' fingerprints."""
        self._targets, self._groups, self._members, self._common, self._key = targets, groups, members, common, key

    def context(self, host: str, settings: Settings) -> Context:
        record, common = self._members[host].record, self._common
        return Context(
            host, record.survey, settings, frozenset(record.roles), common.peers, common.play_hosts, common.cache
        )

    def plan(self) -> dict[str, HostPlan]:
        plans = {host: self._plan_host(host) for host in self._members}
        for name, target in self._targets.items():
            if reason := next(self._reasons_for_all(name, target, plans), None):
                for plan in plans.values():
                    if name in plan.roles and name not in plan.differences:
                        plan.add(name, reason)
        return plans

    def _reasons_for_all(self, name: str, target: Mapping[str, Any], plans: Mapping[str, HostPlan]) -> Iterator[str]:
        """Workers must be seen to find a head that has restarted."""
        heads = [host for group in target.get("single", ()) for host in self._groups.get(group, ())]
        yield from (f"{host} may restart a daemon" for host in heads if host in plans and name in plans[host].disrupts)
        if target.get("together"):
            yield from (f"{host} differs" for host, plan in plans.items() if name in plan.differences)

    def _plan_host(self, host: str) -> HostPlan:
        member = self._members[host]
        plan = HostPlan(absent=member.record.survey["leaving"])
        # The schedulers offer what the other targets have set up.
        in_order = sorted(member.settings, key=lambda name: "workers" in self._targets[name])
        for name in in_order:
            context = self.context(host, member.settings[name])
            plan.roles[name] = roles_to_run(self._targets[name], member.group_names, context.roles, context.settings)
            if name in member.unplanned:
                plan.add(name, member.unplanned[name], disrupts=True)
                continue
            if base := next((other for other in plan.differences if "workers" not in self._targets[other]), None):
                plan.add(name, f"the target {base} differs", disrupts=True)  # It may reboot.
            for role in plan.roles[name]:
                try:
                    self._plan_role(role, context, name, plan)
                except Refusal as refusal:
                    plan.add(name, f"{role}: {refusal.problems[0].cause}", disrupts=True)
        return plan

    def _plan_role(self, role: str, context: Context, target: str, host_plan: HostPlan) -> None:
        planner, record = layout.planner(role), self._members[context.host].record
        self._take(role, planned := planner.plan(context), target, host_plan, disrupts=True)
        record.survey["predicted"] = {**context.predicted, **planned.predictions}
        found = record.survey.get("managed", managed.NOTHING)
        secrets = tuple(record.needs.get("managed", {}).get("secrets", ()))
        for item in managed.differences(request_of(role, context), found, self._key, secrets):
            host_plan.add(target, f"{role}: {item.what}", item.restarts)
        if hasattr(planner, "health") and target not in host_plan.differences:
            self._take(role, planner.health(context), target, host_plan, disrupts=False)

    def _take(self, role: str, plan: Plan, target: str, host_plan: HostPlan, disrupts: bool) -> None:
        for what in [change.what for change in plan.changes] + [pending.what for pending in plan.pending]:
            host_plan.add(target, f"{role}: {what}", disrupts)
        report = {"warnings": plan.warnings, "notes": plan.notes, "facts": plan.facts}
        host_plan.reports[target] = merged(host_plan.reports.get(target, {}), report)
