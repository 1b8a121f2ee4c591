"""Surveys a host for some roles, unless the playbook's own survey is still fresh."""

from __future__ import annotations

from contextlib import suppress
from copy import deepcopy
from itertools import dropwhile, takewhile
from typing import Any, ClassVar

from ..module_utils._report import Refusal
from ..plugin_utils import layout, leases
from ..plugin_utils.action import FleetAction, planner
from ..plugin_utils.network import choose_address, ssh_command
from ..plugin_utils.planning import Needs, Settings, leaving, merged
from ..plugin_utils.python import with_python
from ..plugin_utils.store import Record
from ..plugin_utils.targets import roles_of, unwanted_daemons

PINNING = ("_version", "_source")
# These change a host only when their plan says so. Side by side in a play's `roles`, they share one remote call.
SHARING = {f"gpufleet.cluster.{role}": role for role in ("nvidia_driver", "cuda", "jdk")}


def _needs(roles: list[str], settings: Settings) -> Needs:
    return merged({"os": {}}, *(found.needs(settings) for found in filter(None, map(planner, roles))))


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
            outcome = self._collect(record, needs, arguments["fresh"])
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
        return {key: value for key, value in outcome.items() if key != "survey"}

    def _collect(self, record: Record, needs: Needs, fresh: bool) -> dict[str, Any]:
        ahead, role = record.ahead, self._task._role
        if not fresh and role and role._uuid in ahead.get("roles", ()) and needs.items() <= ahead["needs"].items():
            ahead["roles"].remove(role._uuid)
            return {"survey": {name: ahead["survey"][name] for name in needs}}

        following, wanted = [] if fresh or record.roles else self._following(), needs
        with suppress(Refusal):  # A later role reports its own bad settings.
            names = [SHARING[later.get_name()] for later in following]
            wanted = {**_needs(names, self.settings(names)), **needs} if names else needs
        outcome = with_python(self, lambda: self.module("gpufleet.cluster.survey", collect=wanted))
        record.ahead = {}
        if wanted != needs and outcome.get("failed"):
            return self._collect(record, needs, fresh=True)
        if wanted != needs:
            record.ahead = {"roles": [later._uuid for later in following], "needs": wanted, "survey": outcome["survey"]}
            return {**outcome, "survey": {name: deepcopy(outcome["survey"][name]) for name in needs}}
        return outcome

    def _following(self) -> list[Any]:
        """The roles that run straight after this task's own, with no other task between."""
        role = self._task._role
        if not role or role.get_name() not in SHARING or self._task.delegate_to:
            return []
        listed = (other for other in role._play.roles if not other.from_include)
        rest = list(dropwhile(lambda other: other._uuid != role._uuid, listed))[1:]
        return list(takewhile(lambda other: other.get_name() in SHARING, rest))

    def _add_inventory_facts(self, survey: dict[str, Any], settings: Settings) -> None:
        """Add what planners need to know of a peer's variables."""
        ssh_host = self.variable("ansible_host", self.host)
        survey["address"] = choose_address(survey["os"]["interfaces"], settings["gpufleet_address"], ssh_host)
        survey["ssh"] = ssh_command(ssh_host, self.variable)
        survey["in_run"] = self.host in self.variables["ansible_play_hosts_all"]
        survey["leaving"] = sorted({*survey.get("leaving", []), *leaving(settings, survey, survey["in_run"])})
        pins = {name: value for name, value in settings.items() if name.endswith(PINNING) and value is not None}
        survey["pins"] = {**survey.get("pins", {}), **pins}
