"""`Fleet`, the library's main entry point."""

from __future__ import annotations

import os
import sys
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict

from . import _collection
from ._workspace import Request
from .errors import InventoryError, UsageError
from .events import Event
from .results import Problem, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

Source = str | os.PathLike[str] | Mapping[str, Any]
Command = Literal["plan", "apply", "upgrade", "check", "status", "up", "stop", "start", "down", "run"]

_LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
_THIS_MACHINE = {"gpu": {"hosts": {"localhost": _LOCAL}}}


class Flag(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class Options(TypedDict, total=False):
    """What every command takes."""

    limit: str | Sequence[str] | None
    """Host names or Ansible patterns."""
    variables: Mapping[str, Any] | None
    """Override the fleet's and the inventory's."""
    on_event: Callable[[Event], object] | None
    """Called in the caller's thread. If it raises, the run is ended and the exception goes on to the caller."""
    cancel: Flag | None
    """Set it, from any thread, to end the run with `Cancelled`."""
    timeout: float | None
    """Seconds until the run is ended with `TimedOut`."""


class Fleet:
    """The hosts of an inventory. It holds no state of a run, so threads may share it.

    `inventory` is a path, data in the shape of Ansible's YAML inventory, or a list of these. Without one, Ansible's
    configuration names it. Text in Python data and in `variables` is never evaluated as a template.
    """

    def __init__(
        self,
        inventory: Source | Sequence[Source] | None = None,
        *,
        variables: Mapping[str, Any] | None = None,
        variable_files: Sequence[str | os.PathLike[str]] = (),
        vault_password: str | None = None,
        vault_password_file: str | os.PathLike[str] | None = None,
        become_password: str | None = None,
        ssh_password: str | None = None,
        log_dir: str | os.PathLike[str] | None = None,
        strict: bool = True,
    ) -> None:
        sources = [inventory] if isinstance(inventory, (str, os.PathLike, Mapping)) else inventory or []
        self._log_dir = None if log_dir is None else Path(log_dir).expanduser().absolute()
        self._request = Request(
            command="",
            playbook=(),
            inventory=[_source(source) for source in sources],
            variables=dict(variables or {}),
            variable_files=[_existing("file of variables", path) for path in variable_files],
            passwords={"vault": vault_password, "become": become_password, "connection": ssh_password},
            vault_password_file=_existing("Vault password file", vault_password_file) if vault_password_file else None,
            strict=strict,
        )

    def apply(
        self, target: str | None = None, *, role: str | None = None, prove: bool = True, **options: Unpack[Options]
    ) -> Result:
        """Build what the inventory describes, or one target of it, or run one role on every host."""
        return self._run("apply", _playbook(target, role), options, skip_tags=() if prove else ("prove",))

    def plan(self, target: str | None = None, *, role: str | None = None, **options: Unpack[Options]) -> Result:
        """Find what `apply` would change, and change nothing. On EC2, that includes what `up` would launch."""
        if (target, role, options.get("limit")) == (None, None, None) and _collection.is_ec2(self._request.inventory):
            plays = [
                {"import_playbook": str(_named("ec2_up")), "when": "__gpufleet_ec2 is defined"},
                {"import_playbook": str(_named("site")), "when": "groups['all'] | length > 0"},
            ]
            return self._run("plan", plays, options, dry_run=True, needs_hosts=False)
        return self._run("plan", _playbook(target, role), options, dry_run=True)

    def upgrade(self, target: str | None = None, *, dry_run: bool = False, **options: Unpack[Options]) -> Result:
        """Move hosts that are in use to newly pinned driver, CUDA and JDK versions: a canary, then batches."""
        return self._run("upgrade", _named("upgrade"), options, within=_target(target), dry_run=dry_run)

    def check(self, target: str | None = None, **options: Unpack[Options]) -> Result:
        """Validate and measure every GPU. With no inventory at all, those of this machine."""
        return self._run("check", _named("check"), options, within=_target(target), fallback=_THIS_MACHINE)

    def status(self, target: str | None = None, **options: Unpack[Options]) -> Result:
        """Read the nodes and jobs of every scheduler."""
        return self._run("status", _named("status"), options, within=_target(target))

    def up(self, *, confirm: bool = False, dry_run: bool = False, **options: Unpack[Options]) -> Result:
        """Launch the EC2 machines that the inventory asks for. Terminating surplus ones needs `confirm`."""
        return self._ec2("up", dry_run, options, confirm)

    def stop(self, *, confirm: bool = False, dry_run: bool = False, **options: Unpack[Options]) -> Result:
        """Stop the cluster's EC2 machines, keeping their disks. Terminating spot instances needs `confirm`."""
        return self._ec2("stop", dry_run, options, confirm)

    def start(self, *, dry_run: bool = False, **options: Unpack[Options]) -> Result:
        """Start the cluster's stopped EC2 machines."""
        return self._ec2("start", dry_run, options)

    def down(self, *, confirm: bool = False, dry_run: bool = False, **options: Unpack[Options]) -> Result:
        """Destroy the cluster's EC2 machines and their disks. It never asks: `dry_run` lists them, `confirm` acts."""
        if confirm is not True and not dry_run:
            remedy = "Pass confirm=True, or dry_run=True to list them."
            raise UsageError(Problem("not_confirmed", "down() destroys machines and their disks.", remedy))
        return self._ec2("down", dry_run, options, confirm)

    def run(self, playbook: str | os.PathLike[str], *, dry_run: bool = False, **options: Unpack[Options]) -> Result:
        """Run a playbook of your own, or one of the collection's such as `gpufleet.cluster.xgboost`."""
        name = os.fspath(playbook).removeprefix(f"{_collection.NAME}.")
        path = Path(_existing("playbook", playbook)) if name == os.fspath(playbook) else _named(name)
        return self._run("run", path, options, dry_run=dry_run)

    def stream(self, command: Command, *arguments: Any, **options: Any) -> AsyncGenerator[Event, None]:
        """The events of one of the methods above, for `async for`. The last is `Finished`, with the result.

        Leaving the loop, or cancelling its task, ends the run.
        """
        from ._stream import stream

        return stream(getattr(self, command), arguments, options)

    def _ec2(self, command: str, dry_run: bool, options: Options, confirm: bool = False) -> Result:
        if options.get("limit") is not None:
            raise UsageError(Problem("limit_unsupported", f"{command} acts on the whole cluster.", "Give no limit."))
        if confirm is True:
            options["variables"] = {**(options.get("variables") or {}), "ec2_cluster_confirm": True}
        return self._run(command, _named(f"ec2_{command}"), options, dry_run=dry_run, needs_hosts=False, extras=["aws"])

    def _run(self, command: str, playbook: Path | list[dict[str, Any]], options: Options, **details: Any) -> Result:
        from ._run import run

        if unknown := sorted(set(options) - Options.__optional_keys__):
            raise TypeError(f"{command}() got an unexpected keyword argument {unknown[0]!r}")
        request = replace(
            self._request,
            command=command,
            playbook=playbook,
            limit=_limit(options.get("limit")),
            variables={**self._request.variables, **(options.get("variables") or {})},
            **details,
        )
        cancel = options.get("cancel")
        return run(
            request,
            on_event=options.get("on_event") or (lambda event: None),
            cancelled=(lambda: False) if cancel is None else cancel.is_set,
            timeout=options.get("timeout"),
            log_dir=self._log_dir,
        )


def _source(source: Source) -> str | Mapping[str, Any]:
    if isinstance(source, Mapping):
        return source
    path = os.path.abspath(os.path.expanduser(source))
    if os.path.exists(path):
        return path
    if "," in os.fspath(source):  # Ansible's list of hosts
        return os.fspath(source)
    raise InventoryError(
        Problem("inventory_missing", f"The inventory {path} does not exist.", "`gpufleet init` writes a starter.")
    )


def _existing(kind: str, name: str | os.PathLike[str]) -> str:
    path = os.path.abspath(os.path.expanduser(name))
    if not os.path.exists(path):
        raise UsageError(Problem("file_missing", f"The {kind} {path} does not exist."))
    return path


def _limit(limit: str | Sequence[str] | None) -> str | None:
    if limit is None:
        return None
    pattern = limit if isinstance(limit, str) else ",".join(limit)
    if not pattern.strip(", \t\n"):
        # Ansible takes an empty limit for none, so a list that came out empty would select every host.
        raise UsageError(Problem("limit_empty", "The limit is empty.", "Name some hosts, or give no limit."))
    return pattern


def _named(name: str) -> Path:
    folder = _collection.root() / "playbooks"
    return folder / f"{_collection.choose('playbook', name, sorted(path.stem for path in folder.glob('*.yml')))}.yml"


def _target(name: str | None) -> str | None:
    return None if name is None else _collection.choose("target", name, _collection.targets())


def _playbook(target: str | None, role: str | None) -> Path | list[dict[str, Any]]:
    if role is None:
        return _named(_target(target) or "site")
    if target is not None:
        raise UsageError(Problem("target_and_role", "A target and a role were both given.", "Give one of them."))
    name = _collection.choose("role", role.removeprefix(f"{_collection.NAME}."), _collection.roles())
    lock = f"{_collection.NAME}.lock"
    locked = {
        "block": [
            {"name": "Lock the host", lock: {"state": "held"}},
            {"ansible.builtin.import_role": {"name": f"{_collection.NAME}.{name}"}},
        ],
        "always": [{"name": "Unlock the host", lock: {"state": "released"}}],
    }
    return [{"name": f"Run the role {name}", "hosts": "all", "gather_facts": False, "become": True, "tasks": [locked]}]
