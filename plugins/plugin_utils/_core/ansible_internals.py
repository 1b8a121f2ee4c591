"""All that the plugins use of Ansible beyond its documented API. tests/integration/core holds its contract test."""

from __future__ import annotations

import shlex
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible import template
from ansible.inventory.host import Host
from ansible.plugins.action import ActionBase


def trusted(text: Any) -> Any:
    """From ansible-core 2.19, only text that is marked so is templated."""
    mark = getattr(template, "trust_as_template", None)
    return mark(text) if mark and isinstance(text, str) else text


def untemplated(hostvars: Any, host: str) -> Mapping[str, Any]:
    """A host's variables as they were written."""
    found: Mapping[str, Any] = hostvars.raw_get(host)
    return found


class InternalsAction(ActionBase):
    _requires_connection = False
    environment_file: str | None = None
    """A file on the host that the shell reads before it starts a module."""

    def variables_of(self, host: str) -> dict[str, Any]:
        """Another host's variables as this task would see them. `hostvars` lacks those of the play."""
        return self.variables_for(self._task.get_variable_manager()._inventory.get_host(host))

    def variables_for(self, host: Host) -> dict[str, Any]:
        found: dict[str, Any] = self._task.get_variable_manager().get_vars(self._task.get_play(), host, self._task)
        return found

    def extra_variables(self) -> Mapping[str, Any]:
        found: Mapping[str, Any] = self._task.get_variable_manager().extra_vars
        return found

    def deliver(self, local: Path) -> str:
        """Copy a file to a private folder on the host that lasts as long as this task, and give its path there."""
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        remote: str = self._connection._shell.join_path(folder, uuid.uuid4().hex)
        self._transfer_file(str(local), remote)
        self._fixup_perms2((folder, remote))
        return remote

    def remove_deliveries(self) -> None:
        self._remove_tmp_path(self._connection._shell.tmpdir)

    def shell(self, command: str, become: bool = True) -> dict[str, Any]:
        """Run a command in the task's environment, with no need of Python on the host."""
        done: dict[str, Any] = self._low_level_execute_command(
            f"{self._compute_environment_string()} {command}", become
        )
        return done

    def task_environment(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        self._compute_environment_string(found)
        return found

    def _compute_environment_string(self, *arguments: Any, **options: Any) -> str:
        """What Ansible puts before a module's command."""
        usual = super()._compute_environment_string(*arguments, **options)
        return f". {shlex.quote(self.environment_file)} && {usual}" if self.environment_file else str(usual)
