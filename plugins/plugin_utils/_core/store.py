"""What one run knows about each host, kept where all of Ansible's worker processes can read it."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote, unquote

from .planning import Needs, Survey, merged

T = TypeVar("T")
SHARED, SHARED_FROM = "gpufleet shared file", 64


@dataclass
class Record:
    survey: dict[str, Any] = field(default_factory=dict)
    needs: Needs = field(default_factory=dict)
    """The arguments with which each part of `survey` was collected."""
    roles: list[str] = field(default_factory=list)
    """Every role that the playbook gives this host."""
    may_reuse: list[str] = field(default_factory=list)
    """The roles for which `survey` is still fresh."""
    notes: dict[str, list[str]] = field(default_factory=dict)
    reboots: dict[str, list[str]] = field(default_factory=dict)
    """Why the host waits for a reboot. Like `notes`, it is by role and from that role's last plan."""
    upgrading: bool = False
    """The host changes in a turn of its own, so its peers must not count on its changing with them."""
    overrides: dict[str, Any] = field(default_factory=dict)
    """Settings that win over the inventory's and the command line's."""
    problems: list[dict[str, str]] = field(default_factory=list)
    """What the host fails with at the playbook's end."""

    def serves(self, roles: list[str], needs: Needs) -> bool:
        return set(roles) <= set(self.may_reuse) and merged(self.needs, needs) == self.needs


def _write(path: Path, text: str) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


class PerHostStore(Generic[T]):
    """A dataclass per host, a file each."""

    def __init__(self, folder: Path, kind: type[T]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._kind = folder, kind
        self._read: dict[str, T] = {}
        self._shared: dict[str, Any] = {}

    def _path(self, host: str) -> Path:
        """A name that is too long for one file continues in folders."""
        *folders, last = re.findall(".{1,240}", quote(host, safe=""))
        return self._folder.joinpath(*folders, f"{last}.json")

    def hosts(self) -> list[str]:
        paths = (path.relative_to(self._folder) for path in self._folder.rglob("*.json"))
        return sorted(unquote("".join(path.parts).removesuffix(".json")) for path in paths)

    def load(self, host: str) -> T:
        if host not in self._read:
            path = self._path(host)
            fields = json.loads(path.read_bytes(), object_hook=self._expanded) if path.exists() else {}
            self._read[host] = self._kind(**fields)
        return self._read[host]

    def save(self, host: str, record: T) -> None:
        _write(self._path(host), json.dumps({name: self._packed(value) for name, value in vars(record).items()}))
        self._read[host] = record

    def _packed(self, value: Any) -> Any:
        """Each host of a cluster lists all others. Such a mapping is stored once, and read once."""
        if not isinstance(value, dict):
            return value
        if len(value) < SHARED_FROM:
            return {name: self._packed(item) for name, item in value.items()}
        text = json.dumps(value)
        path = self._folder / f"{hashlib.sha256(text.encode()).hexdigest()}.shared"
        if not path.exists():
            _write(path, text)
        return {SHARED: path.name}

    def _expanded(self, value: dict[str, Any]) -> Any:
        if (name := value.get(SHARED)) and name not in self._shared:
            self._shared[name] = json.loads((self._folder / name).read_bytes())
        return self._shared[name] if name else value


class Store(PerHostStore[Record], Mapping[str, Survey]):
    """A record per host. As a mapping it gives each host's survey."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "surveys", Record)

    def __getitem__(self, host: str) -> Survey:
        survey = self.load(host).survey
        if not survey:
            raise KeyError(host)
        return survey

    def __iter__(self) -> Iterator[str]:
        return iter(self.hosts())

    def __len__(self) -> int:
        return len(self.hosts())
