"""Fetches a scheduler's web page within bounds, and checks that its JSON is what the reader expects."""

import json
import time
from typing import Any

from ansible.module_utils.urls import open_url

JSON_LIMIT_MIB = 64
BODY_SECONDS = 60


class Unreadable(ValueError):
    """Something answered, but not as the scheduler would."""


def fetch(url: str, limit_mib: int, seconds: float, **options: Any) -> bytes:
    """`seconds` is the socket timeout. A server that trickles never hits it, so the body has a deadline too."""
    page = bytearray()
    with open_url(url, timeout=seconds, use_proxy=False, decompress=False, **options) as reply:
        deadline = time.monotonic() + BODY_SECONDS
        for block in iter(lambda: reply.read1(1 << 20), b""):
            page += block
            if len(page) > limit_mib << 20:
                raise Unreadable(f"it is larger than {limit_mib} MiB")
            if time.monotonic() > deadline:
                raise OSError(f"its page took more than {BODY_SECONDS} s")
        if getattr(reply, "length", None):
            raise OSError("its page was cut short")
    return bytes(page)


def decode(page: "bytes | str") -> "dict[str, Any]":
    try:
        document: dict[str, Any] = conform(json.loads(page), {})
    except (ValueError, RecursionError):
        raise Unreadable("it is not a JSON object") from None
    return document


def conform(value: Any, shape: Any, name: str = "it") -> Any:
    """`value`, if it has the `shape`: a type, `[shape]` or `{key: shape}`.

    A key that ends in `?` may be missing, and is left out if it is null. Keys that the shape lacks are kept.
    """
    kind: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, kind):
        raise Unreadable(f"{name} is missing or of the wrong type")
    if isinstance(shape, list):
        return [conform(item, shape[0], f"an item of {name}") for item in value]
    if not isinstance(shape, dict):
        return value
    members = dict(value)
    for marked, inner in shape.items():
        key = marked.rstrip("?")
        member = members.pop(key, None)
        if member is not None or key == marked:
            members[key] = conform(member, inner, key)
    return members
