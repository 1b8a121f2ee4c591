"""An expiring lease in a file, which keeps two runs from changing one host at once."""

import fcntl
import json
import os
import time
from contextlib import contextmanager
from typing import IO, Any, Iterator, Mapping

PATH = "/var/lib/gpufleet/lock"

Holder = Mapping[str, Any]
"""One run: `user`, `controller` and `pid` for people, and whatever else tells it from all other runs."""


@contextmanager
def _exclusive(path: str) -> Iterator[IO[str]]:
    """The file is emptied rather than removed, so that everyone always locks the same file."""
    os.makedirs(os.path.dirname(path), mode=0o755, exist_ok=True)
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def _read(file: IO[str]) -> "dict[str, Any] | None":
    """The lease, with its age and what is left of it by this host's clock. What a crash cut short is no lease."""
    try:
        stored = json.load(file)
        now = time.time()
        return {"holder": stored["holder"], "age": now - stored["taken"], "left": stored["expires"] - now}
    except (ValueError, KeyError, TypeError):
        return None


def take(path: str, holder: Holder, seconds: int, replacing: "Holder | None") -> "dict[str, Any] | None":
    """Take or renew the lease, or return the one that stands in the way. That of `replacing` does not."""
    with _exclusive(path) as file:
        lease = _read(file)
        if lease and lease["holder"] not in (holder, replacing):
            return lease
        now = time.time()
        file.seek(0)
        file.truncate()
        json.dump({"holder": holder, "taken": now, "expires": now + seconds}, file)
    return None


def release(path: str, holder: Holder) -> "dict[str, Any] | None":
    """Give the lease up, or return the one that has replaced it."""
    with _exclusive(path) as file:
        lease = _read(file)
        if lease and lease["holder"] != holder:
            return lease
        file.truncate(0)
    return None
