"""Whether some programs are running, and what they have open."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Collection, Iterator


def _named(names: Collection[str]) -> Iterator[Path]:
    for path in Path("/proc").glob("[0-9]*/comm") if names else ():
        with suppress(OSError):  # It has just ended.
            if path.read_bytes().decode(errors="replace").strip() in names:
                yield path.parent


def running(names: Collection[str]) -> bool:
    return any(_named(names))


def open_files(names: Collection[str]) -> "set[str]":
    found = set()
    for process in _named(names):
        with suppress(OSError):
            for descriptor in os.listdir(str(process / "fd")):
                with suppress(OSError):
                    found.add(os.readlink(str(process / "fd" / descriptor)))
    return found


def of_unit(unit: str, word: str) -> "dict[int, list[str]]":
    """The processes of a systemd unit that have `word` on their command line, each with the words that follow it."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has just ended.
            words = (folder / "cmdline").read_bytes().decode(errors="replace").split("\0")
            if word in words and f"/{unit}\n" in (folder / "cgroup").read_text():
                found[int(folder.name)] = words[words.index(word) + 1 :]
    return found
