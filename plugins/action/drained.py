"""Asks a node whether gpufleet has taken it out of service. One that does not answer is only warned of."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._report import Problem, result
from ..plugin_utils.action import FleetAction
from ..plugin_utils.upgrade.notices import notices


class ActionModule(FleetAction):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            outcome = self.module("gpufleet.cluster.survey", collect={"upgrade": {}})
        except AnsibleConnectionFailure as error:
            outcome = {"msg": str(error)}
        if "survey" in outcome:
            return self.announce(result(warnings=notices(outcome["survey"]["upgrade"])))
        cause = f"This node could not be asked whether it is drained: {outcome.get('msg', '').strip()}"
        return self.announce(result(warnings=[Problem("node_unasked", cause, "Check that `ssh` reaches it.")]))
