"""Writes a starter inventory: one of the collection's examples, with its versions pinned."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout, targets
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.spelling import SETTINGS
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.versions import ROLE_PARTS

from . import _collection, _ec2_starter
from ._resolve import resolve
from .errors import GpufleetError, UsageError
from .results import Problem

_PINS = Path("group_vars/all.yml")
_HEADER = "# Pinned by `gpufleet init`. Nothing moves these but you; try another set with `gpufleet resolve`.\n"


def write(target: str, folder: Path, constraints: Mapping[str, Any]) -> tuple[list[Path], dict[str, str]]:
    """`constraints` are for the resolver. Returns the files and the pins. Writes nothing if any file exists."""
    source = _collection.root() / "inventories" / _collection.choose("starter", target, _collection.starters())
    files = {path.relative_to(source): path.read_bytes() for path in sorted(source.rglob("*")) if path.is_file()}
    if b"ec2_cluster_nodes:" in files.get(_PINS, b""):
        text, constraints = _ec2_starter.customise(files[_PINS].decode(), constraints)
        files[_PINS] = text.encode()
    documents = [yaml.safe_load(data) for name, data in files.items() if name.suffix == ".yml"]
    pins = _pins(set(_words(documents)), constraints)
    if pins:
        lines = "".join(f"{name}: {json.dumps(version)}\n" for name, version in pins.items())
        start = files[_PINS].rstrip(b"\n") + b"\n\n" if _PINS in files else b"---\n"
        files[_PINS] = start + f"{_HEADER}{lines}".encode()

    # Ansible reads only one of `all`, `all.yml` and `all.yaml`, so any of them would hide ours or be hidden by it.
    alternatives = [_PINS.with_suffix(suffix) for suffix in ("", ".yaml", ".json") if _PINS in files]
    if taken := [str(folder / name) for name in (*files, *alternatives) if (folder / name).exists()]:
        raise UsageError(Problem("file_exists", f"Already there: {', '.join(taken)}.", "Choose another folder."))
    try:
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                file.write(data)
    except OSError as error:
        raise UsageError(
            Problem("file_unwritable", f"{error.filename} cannot be written: {error.strerror}.")
        ) from error
    return [folder / name for name in files], pins


def _words(data: Any) -> Iterator[str]:
    """Every key and text in YAML data, since a group is a key in one kind of inventory and an item in another."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, (dict, list)):
        for item in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _words(item)


def _pins(words: set[str], constraints: Mapping[str, Any]) -> dict[str, str]:
    roles = targets.roles_of(layout.targets(["all"]), words, lambda name: name in words or None)
    parts = {part for role in roles for part in ROLE_PARTS.get(role, ())}
    if "spark" not in roles and not constraints.get("spark"):
        parts.discard("spark")  # It is already on the hosts, and RAPIDS must match it.
    elif "rapids" in roles and "gpu" in words:
        parts |= {"rapids", "xgboost"} if "rapids_xgboost" in words else {"rapids"}
    resolution = resolve(**constraints, parts=parts, xgboost_on_gpus="xgboost" in parts)
    if not resolution.ok:
        raise GpufleetError(*(Problem(*conflict) for conflict in resolution.conflicts))
    if not constraints.get("os"):
        parts.discard("jdk")  # Each distribution packages other JDKs.
    parts |= {part for part in SETTINGS if constraints.get(part)}
    pins = {setting: resolution.parts.get(part) for part, setting in SETTINGS.items() if part in parts}
    if clash := [setting for part, setting in SETTINGS.items() if constraints.get(part) and setting in words]:
        raise UsageError(Problem("already_pinned", f"This starter sets {clash[0]} itself.", "Edit it there."))
    return {setting: version for setting, version in pins.items() if version and setting not in words}
