"""The requests that change Cloudera Manager, as data: check mode shows the ones that a real run sends."""

from typing import Any, Iterable, Mapping, NamedTuple, Sequence

from .._core.report import Change

UNSET = "unset"
MESSAGE = "?message=gpufleet"


class Write(NamedTuple):
    method: str
    resource: str
    body: Any = None
    changes: Sequence[Change] = ()


Stage = Sequence[Write]
"""Writes that may be sent in any order. YARN can start after any part of any stage."""


def as_items(settings: Mapping[str, "str | None"]) -> "dict[str, Any]":
    return {"items": [{"name": name, "value": value} for name, value in settings.items()]}


def configure(
    resource: str, what: str, now: Mapping[str, "str | None"], wanted: Mapping[str, "str | None"]
) -> "list[Write]":
    """At most one write, of the values that differ. None resets a key."""
    different = {name: value for name, value in wanted.items() if now.get(name) != value}
    changes = [Change(f"{name} of {what}", now.get(name), value) for name, value in different.items()]
    return [Write("PUT", resource + MESSAGE, as_items(different), changes)] if different else []


def tag(resource: str, wanted: Mapping[str, "str | None"], method: str = "PUT") -> "list[Write]":
    return [Write(method, f"{resource}/tags", as_items(wanted)["items"])] if wanted else []


def record_of(key: str) -> str:
    """The tag that holds a key's earlier value. It lives in Cloudera Manager, so that any admin can undo the change."""
    return f"gpufleet_was_{key}"


def flat(writes: Iterable[Iterable[Write]]) -> "list[Write]":
    return [write for some in writes for write in some]
