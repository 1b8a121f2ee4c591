"""Reads what PJ2 is built from on the controller, which a planner cannot."""

from __future__ import annotations

import hashlib
from codecs import BOM_UTF8
from functools import cache
from pathlib import Path
from typing import Any

from ...module_utils._core.checksum import checksum_of
from ...module_utils._core.report import Problem, Refusal
from .._core import paths
from .._core.planning import Settings

PATCH_LIMIT_MIB = 8

_checksum = cache(checksum_of)


def _file(name: str, inventory_dir: str | None, what: str) -> Path:
    path = paths.require(name, inventory_dir, what)
    if not path.is_file():
        raise Refusal(Problem("inventory_path", f"{what} {name} is not a file.", "Name the file itself."))
    return path


def _patch(name: str, inventory_dir: str | None) -> bytes:
    path = _file(name, inventory_dir, "The patch")
    if path.stat().st_size > PATCH_LIMIT_MIB << 20:
        cause = f"The patch {name} is larger than {PATCH_LIMIT_MIB} MiB."
        raise Refusal(Problem("inventory_pj2_patches", cause, "Give a patched archive as pj2_archive."))
    data = path.read_bytes().removeprefix(BOM_UTF8)
    return data if data.endswith(b"\n") else data + b"\n"


def patches(settings: Settings, inventory_dir: str | None) -> dict[str, bytes]:
    return {name: _patch(name, inventory_dir) for name in map(str.strip, settings["pj2_patches"])}


def controller_inputs(settings: Settings, inventory_dir: str | None) -> dict[str, Any]:
    """What to add to the host's survey."""
    location, checksum = (settings["pj2_archive"] or "").strip() or None, None
    if location and "://" not in location:
        location = str(_file(location, inventory_dir, "pj2_archive"))
        checksum = str(_checksum(location, "sha256"))
    inputs = {
        "pj2_version": settings["pj2_version"] and str(settings["pj2_version"]).strip().removeprefix("v"),
        "pj2_archive": location,
        "pj2_archive_checksum": settings["pj2_archive_checksum"],
        "pj2_patches": [hashlib.sha256(data).hexdigest() for data in patches(settings, inventory_dir).values()],
        "file_checksum": checksum,
    }
    return {"pj2_inputs": inputs}
