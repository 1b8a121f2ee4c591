"""Gives a host its part of the cluster's plan, and reports for the targets whose building plays it does not enter."""

from __future__ import annotations

from typing import Any

from ..module_utils._core.report import Problem, result
from ..plugin_utils._core.action import FleetAction, run_folder
from ..plugin_utils._core.cluster_plan import host_plans
from ..plugin_utils._core.notices import notices
from ..plugin_utils._core.planning import merged


class ActionModule(FleetAction):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        plan = host_plans(run_folder()).load(self.host)
        if plan.problems:
            return result(problems=[Problem(*fields) for fields in plan.problems])
        report = merged(*(report for target, report in plan.reports.items() if target not in plan.differences))
        warnings, notes = [Problem(*fields) for fields in report.get("warnings", ())], report.get("notes", ())
        if not plan.differences:  # The others hear this from `final_report`.
            warnings += notices(self.store[self.host])
        for note in notes:
            self._display.display(note)
        outcome = result(warnings=warnings, notes=notes, **report.get("facts", {}))
        return {**self.announce(outcome), "roles": plan.roles, "builds": list(plan.differences), "absent": plan.absent}
