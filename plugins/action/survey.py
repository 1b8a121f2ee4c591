"""Surveys a host for some roles, unless the playbook's own survey is still fresh."""

from __future__ import annotations

import json
from typing import Any, ClassVar

from ..module_utils._core.commands import without_credentials
from ..plugin_utils._core import layout, leases
from ..plugin_utils._core.action import UPGRADING, FleetAction, run_key
from ..plugin_utils._core.logins import map_texts
from ..plugin_utils._core.network import choose_address, ssh_command
from ..plugin_utils._core.planning import Needs, Settings, leaving, merged
from ..plugin_utils._core.python import with_python
from ..plugin_utils._core.targets import Targets, of_host, roles_of, unwanted_daemons

PINNING = ("_version", "_source")


# Loaded here, and so once for all of Ansible's workers.
PLANNERS = [layout.planner(role) for target in layout.targets(["all"]) for role in layout.roles_in(target)]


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
        needs: Needs = {}
        if arguments["targets"]:
            record.roles, settings, needs = self._for_playbook(layout.targets(arguments["targets"]))
            roles = record.roles
        else:
            settings = self.settings([*record.roles, *roles])
        needs = merged({"os": {}}, *(layout.planner(role).needs(settings) for role in roles), needs)

        if arguments["fresh"] or arguments["targets"] or not record.serves(roles, needs):
            outcome = with_python(self, lambda: self.module("gpufleet.cluster.survey", collect=needs, key=run_key()))
            if outcome.get("failed"):
                return outcome
            record.survey.update(outcome["survey"])
            record.needs.update(needs)
            if arguments["targets"] or not record.roles:  # A building play has only some of the run's hosts.
                record.survey["in_run"] = self.host in self.variables["ansible_play_hosts_all"]
            self._add_inventory_facts(record.survey, settings)
            record.survey["in_run"] &= not record.upgrading
            if self._display.verbosity >= 3:
                shown = json.dumps(map_texts(outcome["survey"], without_credentials), indent=2)
                self._display.vvv(f"survey: {shown}", self.host)
        else:
            outcome = {}

        record.may_reuse = roles if arguments["targets"] else [role for role in record.may_reuse if role not in roles]
        self.store.save(self.host, record)
        # The survey is large, and Ansible would copy it to the controller's process and every callback.
        return {key: value for key, value in outcome.items() if key != "survey"}

    def _for_playbook(self, targets: Targets) -> tuple[list[str], Settings, Needs]:
        """The host's roles and settings, and what the cluster's plan needs besides what the roles need."""
        group_names = self.variable("group_names")
        roles = roles_of(targets, group_names, self.variable)
        settings = dict(self.settings(roles))
        for name in of_host(targets, group_names):
            settings |= self.host_variables.from_groups(name, self.extra_variables(), host_lists=False)
        common: Needs = {"upgrade": {}, "lease": {}, "daemons": {"units": unwanted_daemons(targets, group_names)}}
        planners = [] if UPGRADING in self.variables else map(layout.planner, roles)
        more = (planner.cluster_needs(self.host, settings) for planner in planners if hasattr(planner, "cluster_needs"))
        return roles, settings, merged(common, *more)

    def _add_inventory_facts(self, survey: dict[str, Any], settings: Settings) -> None:
        """Add what planners need to know of a peer's variables."""
        ssh_host = self.variable("ansible_host", self.host)
        survey["address"] = choose_address(survey["os"]["interfaces"], settings["gpufleet_address"], ssh_host)
        survey["ssh"] = ssh_command(ssh_host, self.variable)
        survey["leaving"] = sorted({*survey.get("leaving", []), *leaving(settings, survey, survey["in_run"])})
        pins = {name: value for name, value in settings.items() if name.endswith(PINNING) and value is not None}
        survey["pins"] = {**survey.get("pins", {}), **pins}
