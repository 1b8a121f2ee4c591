"""The files and units that roles manage, as the controller needs them to tell whether any differs."""

import grp
import os
import pwd
import stat
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

from ..commands import attempt
from ..masking import file_fingerprint
from ..service import SHARED_FOLDERS
from ..systemd import Systemd, current_files, drop_in_path, is_running, unit_path


def _describe(path: str, key: str, secrets: Iterable[str]) -> "dict[str, Any] | None":
    if not os.path.lexists(path):
        return None
    found: dict[str, Any] = {"target": os.readlink(path) if os.path.islink(path) else None}
    with suppress(OSError, KeyError):  # It leads nowhere, or its owner has no name.
        status = os.stat(path)
        found.update(is_folder=stat.S_ISDIR(status.st_mode), mode=stat.S_IMODE(status.st_mode))
        if stat.S_ISREG(status.st_mode):
            found["content"] = file_fingerprint(key, Path(path).read_bytes().decode(errors="replace"), secrets)
        found.update(owner=pwd.getpwuid(status.st_uid).pw_name, group=grp.getgrgid(status.st_gid).gr_name)
    return found


def collect(
    module: Any,
    paths: Sequence[str] = (),
    patterns: Sequence[str] = (),
    units: Sequence[str] = (),
    probes: "Mapping[str, Sequence[str]] | None" = None,
    secrets: Sequence[str] = (),
) -> "dict[str, Any]":
    """`patterns` are globs. `secrets` are regular expressions for the secrets that a node generated.

    No content leaves the host. A unit is `healthy` if it is enabled, runs, and passes its command in `probes`.
    """
    unit_files = {path: name for name in units for path in (unit_path(name), drop_in_path(name))}
    every = [*SHARED_FOLDERS, *paths, *(path for pattern in patterns for path in glob(pattern)), *unit_files]
    installed = sorted({name for path, name in unit_files.items() if os.path.exists(path)})
    states = Systemd(module).states(installed) if os.path.isdir("/run/systemd/system") else {}

    def is_healthy(name: str) -> bool:
        state, probe = states[name], (probes or {}).get(name)
        is_set_up = state["UnitFileState"] == "enabled" and state["NeedDaemonReload"] != "yes"
        return is_set_up and is_running(state) and not (probe and attempt(module, probe)[0])

    return {
        "paths": {path: _describe(path, module.params["key"], secrets) for path in every},
        "units": {name: {"healthy": is_healthy(name), "current_files": current_files(name, {})} for name in states},
    }
