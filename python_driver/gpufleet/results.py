"""What a run found and did. Everything here is frozen; docs/python.md describes each field."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

FORMAT = 1
"""The version of the JSON that `Result.as_dict` gives."""

V = TypeVar("V")


class FrozenDict(dict[str, V]):
    """A read-only mapping that, unlike `MappingProxyType`, can be pickled, copied and given to `asdict`."""

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("A result cannot be changed.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


@dataclass(frozen=True)
class Problem:
    """Something that is wrong: a stable `code` for programs, the rest for people."""

    code: str
    cause: str
    remedy: str = ""
    step: str = ""


@dataclass(frozen=True)
class Change:
    """Something that was changed, or that would be. `None` stands for "not there"."""

    what: str
    before: str | None = None
    after: str | None = None


@dataclass(frozen=True)
class Pending:
    """A `reboot` or `restart` that waits for consent."""

    action: str
    what: str
    reason: str


@dataclass(frozen=True)
class Gpu:
    """One GPU. `flags` say how it stands out from the rest of the fleet."""

    host: str
    uuid: str
    index: int | None = None
    name: str | None = None
    memory_total_mib: int | None = None
    driver_version: str | None = None
    status: str | None = None
    reason: str | None = None
    h2d_gb_s: float | None = None
    d2h_gb_s: float | None = None
    d2d_gb_s: float | None = None
    flags: tuple[str, ...] = ()


BANDWIDTHS = {"h2d_gb_s": "host to device", "d2h_gb_s": "device to host", "d2d_gb_s": "on device"}
"""The bandwidth fields of a `Gpu`, and what each measures."""


@dataclass(frozen=True)
class Node:
    """A machine as its scheduler sees it. `None` is a figure that the scheduler does not give."""

    name: str
    state: str | None = None
    cores: int | None = None
    cores_used: int | None = None
    gpus: int | None = None
    gpus_used: int | None = None

    @property
    def gpus_free(self) -> int | None:
        return None if self.gpus is None or self.gpus_used is None else self.gpus - self.gpus_used


@dataclass(frozen=True)
class Job:
    id: str
    name: str | None = None
    user: str | None = None
    state: str | None = None


@dataclass(frozen=True)
class Scheduler:
    """One scheduler, read on `host`."""

    name: str
    host: str
    nodes: tuple[Node, ...] = ()
    jobs: tuple[Job, ...] = ()


@dataclass(frozen=True)
class Proof:
    """The smoke test that ends a run: what it computed, where it ran, and what was too busy to take part."""

    target: str
    result: str | None = None
    passed: tuple[str, ...] = ()
    unproved: tuple[str, ...] = ()
    seconds: float | None = None


@dataclass(frozen=True)
class HostResult:
    name: str
    changed: bool = False
    changes: tuple[Change, ...] = ()
    pending: tuple[Pending, ...] = ()
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    gpus: tuple[Gpu, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def reboot_pending(self) -> bool:
        return any(pending.action == "reboot" for pending in self.pending)


@dataclass(frozen=True)
class Result:
    """One run. `problems` and `warnings` are those that belong to no host."""

    command: str
    dry_run: bool = False
    hosts: Mapping[str, HostResult] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    schedulers: tuple[Scheduler, ...] = ()
    proofs: tuple[Proof, ...] = ()
    seconds: float = 0.0
    log: Path | None = None

    @property
    def ok(self) -> bool:
        """Nothing failed. A reboot may still be pending."""
        return not self.problems and all(host.ok for host in self.hosts.values())

    @property
    def changed(self) -> bool:
        return any(host.changed for host in self.hosts.values())

    @property
    def gpus(self) -> tuple[Gpu, ...]:
        return tuple(gpu for host in self.hosts.values() for gpu in host.gpus)

    @property
    def exit_code(self) -> int:
        """What the `gpufleet` command exits with."""
        problems = [*self.problems, *(problem for host in self.hosts.values() for problem in host.problems)]
        if any(problem.code == "cancelled" for problem in problems):
            return 130
        if problems:
            return 2 if any(problem.code.startswith("inventory_") for problem in problems) else 1
        if self.dry_run and self.changed:
            return 4
        return 3 if any(host.pending for host in self.hosts.values()) else 0

    def as_dict(self) -> dict[str, Any]:
        """Plain data for `json.dumps`, as `--json` prints it."""
        return {"format": FORMAT, "ok": self.ok, "changed": self.changed, "exit_code": self.exit_code, **plain(self)}


def plain(value: Any) -> Any:
    """A result or an event as dictionaries, lists and scalars."""
    if is_dataclass(value):
        return {item.name: plain(getattr(value, item.name)) for item in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return os.fspath(value) if isinstance(value, Path) else value
