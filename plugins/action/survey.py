"""Surveys a host for some roles, unless the playbook's own survey is still fresh."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils import layout
from ..plugin_utils.action import FleetAction, planner
from ..plugin_utils.network import choose_address, ssh_command
from ..plugin_utils.planning import Needs, Settings, leaving, merged
from ..plugin_utils.python import with_python
from ..plugin_utils.targets import roles_of

PINNING = ("_version", "_source")


def _needs(roles: list[str], settings: Settings) -> Needs:
    return merged({"os": {}}, *(found.needs(settings) for found in filter(None, map(planner, roles))))


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "roles": {"type": "list", "elements": "str", "default": []},
        "targets": {"type": "list", "elements": "str", "default": []},
        "fresh": {"type": "bool", "default": False},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        record = self.store.load(self.host)
        roles = arguments["roles"]
        if arguments["targets"]:
            chosen = layout.targets(arguments["targets"])
            roles = record.roles = roles_of(chosen, self.variable("group_names"), self.variable)
        settings = self.settings(roles)
        needs = merged(_needs(roles, settings), {"upgrade": {}} if arguments["targets"] else {})

        if arguments["fresh"] or arguments["targets"] or not record.serves(roles, needs):
            outcome = with_python(self, lambda: self.module("gpufleet.cluster.survey", collect=needs))
            if outcome.get("failed"):
                return outcome
            record.survey.update(outcome["survey"])
            record.needs.update(needs)
            self._add_inventory_facts(record.survey, settings)
            record.survey["in_run"] &= not record.alone
        else:
            outcome = {}

        record.may_reuse = roles if arguments["targets"] else [role for role in record.may_reuse if role not in roles]
        self.store.save(self.host, record)
        # The survey is large, and Ansible would copy it to the controller's process and every callback.
        return {key: value for key, value in outcome.items() if key not in ("survey", "invocation")}

    def _add_inventory_facts(self, survey: dict[str, Any], settings: Settings) -> None:
        """Add what planners need to know of a peer's variables."""
        ssh_host = self.variable("ansible_host", self.host)
        survey["address"] = choose_address(survey["os"]["interfaces"], settings["gpufleet_address"], ssh_host)
        survey["ssh"] = ssh_command(ssh_host, self.variable)
        survey["in_run"] = self.host in self.variables["ansible_play_hosts_all"]
        survey["leaving"] = sorted({*survey.get("leaving", []), *leaving(settings)})
        pins = {name: value for name, value in settings.items() if name.endswith(PINNING) and value is not None}
        survey["pins"] = {**survey.get("pins", {}), **pins}
