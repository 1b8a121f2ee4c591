"""Runs a role's planner on the host's survey, and reports the plan."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._core.masking import file_diff
from ..module_utils._core.report import Change, Problem, Refusal, result
from ..plugin_utils._core import layout
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.planning import Plan


def _not_converged(change: Change) -> Problem:
    return Problem(
        "not_converged",
        f"After the role's work, {change.what} is {change.before or 'missing'} and not {change.after or 'gone'}.",
        "Look for the cause in the steps above, with -v.",
    )


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "role": {"type": "str", "required": True},
        "verify": {"type": "bool", "default": False},
        "quiet": {"type": "bool", "default": False},
        "topology_only": {"type": "bool", "default": False},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        role = arguments["role"]
        context = self.context(role)
        if arguments["topology_only"]:  # For reading or proving a cluster as it is, whatever the inventory wants of it.
            return {**layout.planner(role).topology(context), "act": False}
        plan: Plan = layout.planner(role).plan(context)
        if arguments["verify"] and plan.changes:
            raise Refusal(*map(_not_converged, plan.changes))

        acts = bool(plan.changes) and not self._task.check_mode
        if arguments["quiet"]:  # The plan is not carried out whole, so nothing is reported.
            return {**plan.values, "act": acts}
        # What is pending or amiss before the work may not be so after it; the verifying plan reports that.
        pending, warnings = ([], []) if acts else (plan.pending, plan.warnings)
        record = self.store.load(self.host)
        if acts:
            record.may_reuse = []
        if self._task.check_mode:
            record.survey["predicted"] = {**context.predicted, **plan.predictions}
        record.notes[role] = plan.notes
        record.reboots[role] = [item.reason for item in pending if item.action == "reboot"]
        self.store.save(self.host, record)

        outcome = result(plan.changes, pending, warnings=warnings, notes=plan.notes, **plan.facts)
        if self._task.diff:
            edits = (item for item in plan.changes if item.what.startswith("/") and None not in item)
            outcome["diff"] = [file_diff(item.what, str(item.before), str(item.after)) for item in edits]
        return {**plan.values, **self.announce(outcome), "act": acts}
