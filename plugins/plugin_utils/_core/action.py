"""The base of this collection's action plugins."""

from __future__ import annotations

import shlex
import tempfile
import uuid
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ansible import constants
from ansible.plugins.action import ActionBase

from ...module_utils._core.report import Problem, Refusal, cautions, result
from . import layout, paths
from .crashes import explained
from .logins import PLACEHOLDER, reveal
from .planning import Context, Settings
from .settings import checked_settings
from .store import Store


def run_folder() -> Path:
    """Where this run keeps what it knows. Ansible removes it at the end."""
    folder = Path(constants.DEFAULT_LOCAL_TMP, "gpufleet")
    folder.mkdir(exist_ok=True)
    return folder


class FleetAction(ActionBase):
    """Subclasses give `ARGUMENTS` and `act`, and may raise `Refusal`."""

    ARGUMENTS: ClassVar[dict[str, Any]] = {}
    _requires_connection = False
    _environment_file: str | None = None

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
            self._remove_tmp_path(self._connection._shell.tmpdir)

    @cached_property
    def host(self) -> str:
        """The host that this task acts on."""
        return str(self._task.delegate_to or self.variables["inventory_hostname"])

    @cached_property
    def store(self) -> Store:
        return Store(run_folder())

    @cached_property
    def _host_variables(self) -> Mapping[str, Any]:
        if self.host == self.variables["inventory_hostname"]:
            return self.variables
        delegated: Mapping[str, Any] = self.variables["ansible_delegated_vars"][self.host]
        return delegated

    def variable(self, name: str, default: Any = None) -> Any:
        """One of `host`'s variables, templated."""
        if name not in self._host_variables:
            return default
        templar = self._templar.copy_with_new_env(available_variables=self._host_variables)
        return templar.template(self._host_variables[name])

    def settings(self, roles: Collection[str] = ()) -> Settings:
        """The arguments of `roles` and the shared variables, in their declared types. An empty one counts as unset."""
        spec = {name: {**option, "required": False} for name, option in layout.readable_options(roles).items()}
        overrides = self.store.load(self.host).overrides
        values = {name: overrides[name] if name in overrides else self.variable(name) for name in spec}
        return checked_settings(spec, values, self.variables.get("ansible_inventory_sources", ()))

    def context(self, *roles: str) -> Context:
        record = self.store.load(self.host)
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

    def deliver(self, local: Path) -> str:
        """Copy a file to a private folder on `host` that lasts as long as this task, and give its path there."""
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        remote: str = self._connection._shell.join_path(folder, uuid.uuid4().hex)
        self._transfer_file(str(local), remote)
        self._fixup_perms2((folder, remote))
        return remote

    def controller_path(self, path: str, what: str) -> Path:
        found = paths.find(path, self.variable("inventory_dir"))
        if found is None:
            cause = f"{what} {path} does not exist on the controller."
            raise Refusal(Problem("inventory_path", cause, "Give a full path, or one relative to the inventory."))
        return found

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
            self._environment_file = self.deliver(Path(file.name))

    def _compute_environment_string(self, *arguments: Any, **options: Any) -> str:
        """What Ansible puts before a module's command."""
        usual = super()._compute_environment_string(*arguments, **options)
        return f". {shlex.quote(self._environment_file)} && {usual}" if self._environment_file else str(usual)

    def announce(self, outcome: dict[str, Any]) -> dict[str, Any]:
        """Show a report's warnings to users of plain Ansible."""
        for caution in cautions(outcome):
            self._display.warning(f"{self.host}: {caution}")
        return outcome
