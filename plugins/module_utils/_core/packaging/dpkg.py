"""Finds and finishes the work of a dpkg that was interrupted."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..commands import attempt

DATABASE = "/var/lib/dpkg"
KEEP_CONFIGURATION = ("--force-confdef", "--force-confold")
APT_OPTIONS = (
    *(f"Dpkg::Options::={flag}" for flag in KEEP_CONFIGURATION),
    "APT::Install-Recommends=false",
    "APT::Get::AutomaticRemove=false",
)
_HALFWAY = re.compile(rb"\nStatus: \S+ \S+ (?:half-|unpacked|triggers-)")
_NAME = re.compile(rb"^Package: (\S+)", re.M)


def unfinished(database: str = DATABASE) -> "list[str]":
    """The packages that dpkg has begun with and not finished. Its journal is empty after each orderly exit."""
    names = set()
    for path in Path(database).glob("updates/[0-9]*"):
        with suppress(FileNotFoundError):  # dpkg is running.
            names.update(_NAME.findall(path.read_bytes()))
    with suppress(FileNotFoundError):
        for stanza in filter(_HALFWAY.search, Path(database, "status").read_bytes().split(b"\n\n")):
            names.update(_NAME.findall(stanza))
    return sorted(name.decode() for name in names)


def configure_pending(module: Any) -> None:
    """All that can be finished without an archive. apt does nothing until this has been done."""
    if unfinished():
        attempt(module, ["dpkg", *KEEP_CONFIGURATION, "--configure", "--pending"])
