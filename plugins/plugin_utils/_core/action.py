"""The base of this collection's action plugins."""

from __future__ import annotations

import os
import secrets
import shlex
import tempfile
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ansible import constants

from ...module_utils._core.report import Refusal, cautions, result
from . import paths
from .ansible_internals import InternalsAction
from .crashes import explained
from .logins import PLACEHOLDER, reveal
from .planning import Context, Settings
from .store import Store
from .variables import Variables

UPGRADING = "__gpufleet_upgrading"
"""A variable that `upgrade.yml` sets."""


def run_folder() -> Path:
    """Where this run keeps what it knows. Ansible removes it at the end."""
    folder = Path(constants.DEFAULT_LOCAL_TMP, "gpufleet")
    folder.mkdir(exist_ok=True)
    return folder


def run_key() -> str:
    """For this run's fingerprints. The first of Ansible's workers to ask makes it."""
    path = run_folder() / "key"
    with suppress(FileExistsError):
        path.symlink_to(secrets.token_hex(32))  # Unlike a file, a link is never seen half written.
    return os.readlink(path)


class FleetAction(InternalsAction):
    """Subclasses give `ARGUMENTS` and `act`, and may raise `Refusal`."""

    ARGUMENTS: ClassVar[dict[str, Any]] = {}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        # Ansible warns when a task's arguments are one template, so a planner's set of them comes as `request`.
        given = dict(self._task.args)
        self._task.args = {**given.pop("request", {}), **given}
        _, arguments = self.validate_argument_spec(self.ARGUMENTS)
        try:
            return explained(self.act(arguments))
        except Refusal as refusal:
            return result(problems=refusal.problems)
        finally:
            self.remove_deliveries()

    @cached_property
    def host(self) -> str:
        """The host that this task acts on."""
        return str(self._task.delegate_to or self.variables["inventory_hostname"])

    @cached_property
    def store(self) -> Store:
        return Store(run_folder())

    @cached_property
    def host_variables(self) -> Variables:
        is_own = self.host == self.variables["inventory_hostname"]
        return Variables(
            self._templar, self.variables if is_own else self.variables["ansible_delegated_vars"][self.host]
        )

    def variable(self, name: str, default: Any = None) -> Any:
        """One of `host`'s variables, templated."""
        return self.host_variables.get(name, default)

    def settings(self, roles: Collection[str] = ()) -> Settings:
        return self.host_variables.settings(roles, self.store.load(self.host).overrides)

    def context(self, *roles: str) -> Context:
        record = self.store.load(self.host)
        if not self._task.check_mode:  # An upgrade tries its roles in check mode first.
            record.survey.pop("predicted", None)
        every_role = frozenset([*record.roles, *roles])
        play_hosts = self.variables["ansible_play_hosts_all"]
        return Context(self.host, record.survey, self.settings(every_role), every_role, self.store, play_hosts)

    def module(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        """Run a module on `host`. Arguments that are None are left out."""
        given, masked = reveal({key: value for key, value in arguments.items() if value is not None}, self.variable)
        given |= {"masked": masked} if masked else {}
        # Ansible would write the arguments to the node's journal, and there it misses secrets within lists.
        variables = {**self.variables, "ansible_no_target_syslog": True}
        outcome: dict[str, Any] = self._execute_module(name, given, task_vars=variables)
        outcome.pop("invocation", None)
        return outcome

    def controller_path(self, path: str, what: str) -> Path:
        return paths.require(path, self.variable("inventory_dir"), what)

    def use_proxy(self, settings: Settings) -> None:
        """Send the modules that this task runs through `gpufleet_proxy`."""
        if not (proxy := settings["gpufleet_proxy"]):
            return
        names = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": settings["gpufleet_no_proxy"] or ""}
        if not PLACEHOLDER.search(proxy):
            self._task.environment = [*(self._task.environment or []), names]
            return
        # A task's environment goes on the node's command line, so one with a login goes in a file.
        real = reveal(names, self.variable)[0]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=run_folder()) as file:
            file.writelines(f"export {name}={shlex.quote(value)}\n" for name, value in real.items())
            file.flush()
            self.environment_file = self.deliver(Path(file.name))

    def announce(self, outcome: dict[str, Any]) -> dict[str, Any]:
        """Show a report's warnings to users of plain Ansible."""
        for caution in cautions(outcome):
            self._display.warning(f"{self.host}: {caution}")
        return outcome
