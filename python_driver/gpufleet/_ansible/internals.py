"""Every use that the driver makes of Ansible's private names.

None has a public alternative in all supported releases of ansible-core. tests/integration/driver/test_internals.py
exercises each on the oldest and the newest; run it before raising the upper bound in pyproject.toml.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ansible.cli.playbook import PlaybookCLI


class HookedPlaybookCLI(PlaybookCLI):
    """Lets a subclass override `load_inventory`. No public hook runs between that and the check of `--limit`."""

    def load_inventory(self) -> tuple[Any, Any, Any]:
        """Return Ansible's `DataLoader`, `InventoryManager` and `VariableManager` for this run."""
        loader, inventory, variables = super()._play_prereqs()
        return loader, inventory, variables

    def _play_prereqs(self) -> tuple[Any, Any, Any]:
        return self.load_inventory()


class TaskResult(NamedTuple):
    host: str
    task: Any
    values: Mapping[str, Any]


def task_result(result: Any) -> TaskResult:
    """Unpack the result that a callback receives. Its attributes are public only from ansible-core 2.19."""
    if hasattr(result, "host"):
        return TaskResult(result.host.name, result.task, result.result)
    return TaskResult(result._host.name, result._task, result._result)
