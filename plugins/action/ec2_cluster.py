"""Runs `up`, `start`, `stop` or `down` for the role `ec2_cluster`.

All of a command happens in this one process, so that it can hold the cluster's lock from its plan to its last call.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins.loader import module_loader

from ..module_utils._core.report import Problem, Refusal, result
from ..plugin_utils._core import layout
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.planning import Settings
from ..plugin_utils._core.variables import Variables
from ..plugin_utils._ec2 import SOURCE, require_boto3

if TYPE_CHECKING:
    from ..plugin_utils._ec2.aws import Account

ROLE = "ec2_cluster"
KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN")
ALWAYS_READ = ("region", "profile", "bastion", "state_dir", "confirm", "timeout")
"""All that `stop` and `down` read, so that no mistake elsewhere keeps machines running."""


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "state": {"type": "str", "required": True, "choices": ["present", "started", "stopped", "absent"]}
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        require_boto3()
        from ..plugin_utils._ec2 import down, pause, up
        from ..plugin_utils._ec2.aws import Account, explained
        from ..plugin_utils._ec2.run import Run

        state = arguments["state"]
        command = {"present": up.up, "started": pause.start, "stopped": pause.stop, "absent": down.down}[state]
        settings = self._settings(everything=state in ("present", "started"))
        environment = self.task_environment()
        os.environ.update({name: str(value) for name, value in environment.items()})  # This process ends with the task.
        with explained():
            named = (settings[f"{ROLE}_{name}"] for name in ("region", "profile", "timeout"))
            account = Account(settings["gpufleet_cluster"], *named)
        stock = partial(self._stock, account, settings[f"{ROLE}_profile"])
        run = Run(account, settings, layout.targets(["all"]), stock, self._variables_of, self._task.check_mode)
        problems: Sequence[Problem] = ()
        try:
            with explained():
                command(run)
        except Refusal as refusal:
            problems = refusal.problems

        for change in run.changes:
            self._display.display(f"{change.what}: {change.before or 'none'} -> {change.after or 'none'}")
        for note in run.notes:
            self._display.display(note)
        outcome = self.announce(result(run.changes, problems=problems, warnings=run.warnings, notes=run.notes))
        instances = [{"name": item.name, "id": item.id, "address": run.access.address(item)} for item in run.instances]
        return {**outcome, "instances": instances}

    @cached_property
    def _source(self) -> Mapping[str, Any]:
        return self.variables.get(SOURCE) or {}

    def _as_member(self, groups: Sequence[str] = ()) -> dict[str, Any]:
        """This task's variables as an instance in `groups` would have them. There may be no such host yet."""
        host = Host(self.host)
        for name in groups:
            host.add_group(Group(name))
        if self._source:
            everyone = Group(self._source["group"])
            everyone.set_priority(0)
            host.add_group(everyone)
        return self.variables_for(host)

    def _variables_of(self, groups: Sequence[str]) -> Callable[[str], Any]:
        return Variables(self._templar, self._as_member(groups)).get

    def _settings(self, everything: bool) -> Settings:
        needed = {"gpufleet_cluster", *(f"{ROLE}_{name}" for name in ALWAYS_READ)}
        unread = set() if everything else layout.options([ROLE]).keys() - needed
        variables = self._as_member() if self._source else self.variables
        self.host_variables = Variables(self._templar, {name: variables[name] for name in variables.keys() - unread})
        settings = dict(self.settings([ROLE]))
        for name, value in self._source.get("settings", {}).items():
            if settings[name] not in (None, value):
                option = name.removeprefix(f"{ROLE}_").removeprefix("gpufleet_")
                cause = f"{name} is {settings[name]}, but the EC2 inventory goes by {value or 'none'}."
                raise Refusal(Problem("inventory_conflict", cause, f"Set only `{option}`, in aws_ec2.yml."))
            settings[name] = value
        return settings

    def _stock(self, account: Account, profile: str | None, name: str, arguments: Mapping[str, Any]) -> None:
        """Run a module of amazon.aws under the identity that boto3 chose. It rejects a profile beside keys."""
        account.heartbeat()
        uses_keys = account.session.get_credentials().method == "env"
        for variable in ("AWS_PROFILE", "AWS_DEFAULT_PROFILE") if uses_keys else KEYS:
            os.environ.pop(variable, None)
        module = f"amazon.aws.{name}"
        if not module_loader.has_plugin(module):
            remedy = "Install gpufleet[aws], or the collection."
            raise Refusal(Problem("missing_extra", "The collection amazon.aws is not installed.", remedy))
        outcome = self.module(module, region=account.region, profile=profile, **arguments)
        if outcome.get("failed"):
            raise Refusal(Problem("aws_error", f"{module} failed: {outcome.get('msg')}", "Correct this and run again."))
