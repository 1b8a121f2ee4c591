"""`ansible-playbook`, extended to validate the inventory before the first task."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from types import NoneType
from typing import Any, ClassVar, NoReturn

from ansible import context
from ansible.errors import AnsibleError
from ansible.inventory.manager import split_host_pattern
from ansible.parsing.dataloader import DataLoader

from .._collection import is_ec2
from .._literal import may_be_template, to_yaml
from .._secrets import is_secret
from .._workspace import SELECTION
from ..errors import GpufleetError, InventoryError
from ..results import Problem
from . import diagnosis, extras, wire
from .internals import HookedPlaybookCLI

_STRICT_HINT = "If the name is your own, pass --no-strict (in Python, strict=False)."


class Playbook(HookedPlaybookCLI):
    launch: ClassVar[dict[str, Any]]
    """The launch settings that `_workspace.prepare` wrote."""

    def ask_passwords(self) -> tuple[Any, Any]:
        # Ansible's own password files would put these on disk, and strip their outer whitespace.
        given = [self.launch["passwords"].get(name) for name in ("connection", "become")]
        if any(given):
            return _untemplated(given[0]), _untemplated(given[1])
        configured: tuple[Any, Any] = super().ask_passwords()
        return configured

    def load_inventory(self) -> tuple[Any, Any, Any]:
        sources = context.CLIARGS["inventory"]
        try:
            extras.require([*self.launch["extras"], *(["aws"] if is_ec2(sources) else [])])
            with diagnosis.inventory_errors(sources):
                loader, inventory, variables = super().load_inventory()
                self._inspect(inventory, variables)
        except GpufleetError as error:
            _refuse(error)
        return loader, inventory, variables

    def _inspect(self, inventory: Any, variables: Any) -> None:
        # Only now has Ansible set up its loader for collections.
        from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout, spelling

        hosts = self._select(inventory, layout.targets(["all"]))
        # The controller sees the variables of `all` even where there are no hosts yet.
        with_controller = [*hosts, inventory.get_host("localhost")]
        values = {host.name: variables.get_vars(host=host, include_hostvars=False) for host in with_controller}
        wire.send("secrets", values=list({text for given in values.values() for text in _secrets_in(given)}))
        sources = context.CLIARGS["inventory"]
        found = spelling.check(spelling.Known.read(), inventory.get_groups_dict(), values, sources)
        findings = [Problem(*problem) for problem in found]
        inventory.groups["all"].set_variable(spelling.CHECKED, True)
        playbook = Path(context.CLIARGS["args"][0]).stem
        if playbook in ("site", "kubernetes") and "k8s_workspace_users" in values["localhost"]:
            extras.require(["kubernetes"])
        if self.launch["strict"] and (misspelt := [item for item in findings if item.code == "inventory_misspelt"]):
            raise InventoryError(*(replace(item, remedy=f"{item.remedy} {_STRICT_HINT}") for item in misspelt))
        if not hosts and self.launch["needs_hosts"]:
            raise InventoryError(self._why_no_hosts(inventory))
        warnings = [asdict(problem) for problem in (*findings, *self._unmatched_limits(inventory))]
        wire.send("inventory", hosts=[host.name for host in hosts], warnings=warnings)

    def _why_no_hosts(self, inventory: Any) -> Problem:
        if explained := inventory.groups["all"].vars.get("__gpufleet_no_hosts"):
            return Problem(**explained)
        filters = {"the limit": self.launch["limit"], "the target": self.launch["within"]}
        wanted = " and ".join(f"{kind} {value!r}" for kind, value in filters.items() if value)
        cause = f"No host of the inventory is in {wanted}." if wanted else "The inventory has no hosts."
        advice = "Correct that" if wanted and inventory.hosts else "Name one with -i"
        return Problem("inventory_empty", cause, f"{advice}; `ansible-inventory --graph` lists what it has.")

    def _unmatched_limits(self, inventory: Any) -> Iterator[Problem]:
        """Ansible ignores the parts of a limit that match nothing, and warns only in its own output."""
        for part in split_host_pattern(self.launch["limit"] or []):
            name = part.lstrip("!&")
            if not name.startswith("@") and name not in inventory.groups and not inventory.get_hosts(name, True):
                yield Problem("inventory_limit", f"In the limit, {name} matches no host.", "Check its spelling.")

    def _select(self, inventory: Any, targets: Mapping[str, Any]) -> list[Any]:
        try:
            inventory.subset(self.launch["limit"])
            hosts = list(inventory.list_hosts())
        except AnsibleError as error:
            raise InventoryError(Problem("inventory_limit", str(error), "Correct the limit.")) from error
        if target := self.launch["within"]:
            hosts = [host for host in hosts if any(g.name in targets[target]["groups"] for g in host.get_groups())]
            inventory.add_group(SELECTION)
            for host in hosts:
                inventory.add_host(host.name, SELECTION)
            inventory.reconcile_inventory()
        return hosts


def _untemplated(password: str | None) -> Any:
    """Mark a password as `!unsafe`. Before 2.19, Ansible would template a plain string."""
    if password and may_be_template(password):
        return DataLoader().load(to_yaml({"password": password}))["password"]
    return password


def _secrets_in(variables: Mapping[str, Any]) -> Iterator[str]:
    """The values to mask among a host's variables. Ansible's own passwords are never handed to a task."""
    for name, value in variables.items():
        if is_secret(name) and not name.startswith("ansible_") and not isinstance(value, (int, list, dict, NoneType)):
            with suppress(AnsibleError):  # A vaulted value that cannot be decrypted
                yield str(value)


def _refuse(error: GpufleetError) -> NoReturn:
    print(error)
    wire.send("refused", error=type(error).__name__, problems=[asdict(problem) for problem in error.problems])
    sys.exit(error.exit_code)
