"""Tells from a survey whether the module `service` would change a host. In doubt, it says that it would."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...module_utils._core.masking import file_fingerprint
from ...module_utils._core.service import ROOT_FILE, SHARED_FOLDERS
from ...module_utils._core.systemd import file_of, unit_text, watched
from .planning import Survey

UNIT = {"watches": [], "reload": False, "drop_in": False, "paused": False, "broken": False, "runs_no_jobs": False}
NOTHING: Survey = {"paths": {}, "units": {}}
REMOVALS = ("absent_files", "absent_trees", "absent_units")

_fingerprint = lru_cache(maxsize=256)(file_fingerprint)


class Difference(NamedTuple):
    what: str
    restarts: bool = False
    """A daemon that runs jobs is to start or restart."""


def _has_access(found: Survey, wanted: Mapping[str, Any]) -> bool:
    same_owner = all(found.get(name) == wanted[name] for name in ("owner", "group"))
    return same_owner and found.get("mode") == int(wanted["mode"], 8)


def _paths(request: Mapping[str, Any], units: list[Any], found: Survey, key: str, secrets: Any) -> Iterator[str]:
    shared = [{"path": path} for path in SHARED_FOLDERS if units and found.get(path)]
    for folder in (*shared, *request.get("directories", ())):
        present = found.get(folder["path"]) or {}
        is_right = folder.get("only_create") or _has_access(present, {**ROOT_FILE, "mode": "0755", **folder})
        if not (present.get("is_folder") and is_right):
            yield folder["path"]
    for file in (*request.get("files", ()), *({"path": file_of(unit), "content": unit_text(unit)} for unit in units)):
        present, text = found.get(file["path"]) or {}, file.get("secret_content") or file["content"]
        if not (
            _has_access(present, {**ROOT_FILE, **file}) and present.get("content") == _fingerprint(key, text, secrets)
        ):
            yield file["path"]
    for link in request.get("links", ()):
        if (found.get(link["path"]) or {}).get("target") != link["target"]:
            yield link["path"]
    yield from (path for path in request.get("absent_paths", ()) if found.get(path, True))
    yield from (name for kind in REMOVALS for name in request.get(kind, ()))


def differences(request: Mapping[str, Any], found: Survey, key: str, secrets: tuple[str, ...]) -> list[Difference]:
    """`found` is what the collector `managed` returned when it was given `key` and `secrets`."""
    units = [{**UNIT, **unit} for unit in request.get("units", ())]
    paths = list(_paths(request, units, found["paths"], key, secrets))
    differing = [Difference(path) for path in paths]
    for unit in (unit for unit in units if not unit["paused"]):
        state = found["units"].get(unit["name"], {"healthy": False, "current_files": ()})
        if unit["broken"] or not state["healthy"] or not set(watched(unit)) <= set(state["current_files"]) - set(paths):
            differing.append(Difference(unit["name"], restarts=not (unit["reload"] or unit["runs_no_jobs"])))
    return differing
