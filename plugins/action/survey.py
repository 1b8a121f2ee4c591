"""Surveys a host for some roles, unless the playbook's own survey is still fresh."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils._core import layout, leases
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.network import choose_address, ssh_command
from ..plugin_utils._core.planning import Needs, Settings, leaving, merged
from ..plugin_utils._core.python import with_python
from ..plugin_utils._core.targets import roles_of, unwanted_daemons

PINNING = ("_version", "_source")


def _needs(roles: list[str], settings: Settings) -> Needs:
    return merged({"os": {}}, *(layout.planner(role).needs(settings) for role in roles))


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "roles": {"type": "list", "elements": "str", "default": []},
        "targets": {"type": "list", "elements": "str", "default": []},
        "fresh": {"type": "bool", "default": False},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if leases.known().load(self.host).suspended and (locked := leases.Lock(self).take()).get("failed"):
            return locked
        record = self.store.load(self.host)
        roles = arguments["roles"]
        for_playbook: Needs = {}
        if arguments["targets"]:
            chosen, group_names = layout.targets(arguments["targets"]), self.variable("group_names")
            roles = record.roles = roles_of(chosen, group_names, self.variable)
            for_playbook = {"upgrade": {}, "daemons": {"units": unwanted_daemons(chosen, group_names)}}
        settings = self.settings(roles)
        needs = merged(_needs(roles, settings), for_playbook)

        if arguments["fresh"] or arguments["targets"] or not record.serves(roles, needs):
            outcome = with_python(self, lambda: self.module("gpufleet.cluster.survey", collect=needs))
            if outcome.get("failed"):
                return outcome
            record.survey.update(outcome["survey"])
            record.needs.update(needs)
            self._add_inventory_facts(record.survey, settings)
            record.survey["in_run"] &= not record.upgrading
        else:
            outcome = {}

        record.may_reuse = roles if arguments["targets"] else [role for role in record.may_reuse if role not in roles]
        self.store.save(self.host, record)
        # The survey is large, and Ansible would copy it to the controller's process and every callback.
        return {key: value for key, value in outcome.items() if key != "survey"}

    def _add_inventory_facts(self, survey: dict[str, Any], settings: Settings) -> None:
        """Add what planners need to know of a peer's variables."""
        ssh_host = self.variable("ansible_host", self.host)
        survey["address"] = choose_address(survey["os"]["interfaces"], settings["gpufleet_address"], ssh_host)
        survey["ssh"] = ssh_command(ssh_host, self.variable)
        survey["in_run"] = self.host in self.variables["ansible_play_hosts_all"]
        survey["leaving"] = sorted({*survey.get("leaving", []), *leaving(settings, survey, survey["in_run"])})
        pins = {name: value for name, value in settings.items() if name.endswith(PINNING) and value is not None}
        survey["pins"] = {**survey.get("pins", {}), **pins}
