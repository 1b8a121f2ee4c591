"""The mark on a node that gpufleet has taken out of a scheduler."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from . import files

FOLDER = "/var/lib/gpufleet/drained"


class Mark(NamedTuple):
    for_upgrade: bool = False
    held: "str | None" = None
    """How an admin had drained the node before the upgrade came to it."""
    pid: int = 0
    """The PID of the draining process, by which an orphaned one notices that a later run has taken over."""


def mark_of(scheduler: str) -> str:
    return f"{FOLDER}/{scheduler}"


def read(scheduler: str) -> "Mark | None":
    """A mark that is only its first line, the comment, has the defaults."""
    try:
        return Mark(**json.loads(Path(mark_of(scheduler)).read_text().partition("\n")[2] or "{}"))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        return Mark()


def write(scheduler: str, mark: Mark) -> None:
    text = f"# {files.MARK}\n{json.dumps(mark._asdict())}\n"
    files.write({"path": mark_of(scheduler), "owner": "root", "group": "root", "mode": "0644"}, text.encode())


def remove(scheduler: str) -> None:
    os.unlink(mark_of(scheduler))


def every() -> "dict[str, Mark]":
    found = {path.name: read(path.name) for path in sorted(Path(FOLDER).glob("[a-z]*"))}
    return {scheduler: mark for scheduler, mark in found.items() if mark}
