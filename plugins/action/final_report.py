"""Ends a run for one host: shows the plans' notes, and fails a host for what was held back, or a pending reboot."""

from __future__ import annotations

from typing import Any

from ..module_utils._core.report import Problem, result
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.notices import notices


class ActionModule(FleetAction):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        record = self.store.load(self.host)
        for note in (note for notes in record.notes.values() for note in notes):
            self._display.display(note)
        warnings = list(notices(record.survey, record.upgrading))
        problems = [Problem(**problem) for problem in record.problems]
        remedy = "Reboot it and run again, or run with gpufleet_reboot=true."
        reasons = (reason for reasons in record.reboots.values() for reason in reasons)
        if not self._task.check_mode:
            problems += [Problem("reboot_pending", f"A reboot is pending: {why}", remedy) for why in reasons]
        return self.announce(result(problems=problems, warnings=warnings))
