"""The CUDA toolkits on a host, the default one, and the C++ compilers that nvcc could use."""

import os
import re
import shutil
from contextlib import suppress
from glob import escape, glob
from typing import Any

from . import default
from .compiler import SYSTEM_PATH
from .toolkit import RELEASE, describe, text_of

SIDE_COMPILERS = ("/usr/bin/g++-[0-9]*", "/usr/local/bin/g++-[0-9]*", "/opt/rh/*toolset-*/root/usr/bin/g++")


def _version_of(module: Any, compiler: "str | None") -> "str | None":
    if not compiler or not os.access(compiler, os.X_OK):
        return None
    found = re.match(r"\d+(\.\d+)?", module.run_command([compiler, "-dumpversion"])[1])
    return found.group() if found else None


def _users_of(homes: "list[str]") -> "dict[str, list[int]]":
    users: dict[str, list[int]] = {home: [] for home in homes}
    for path in glob("/proc/[0-9]*/maps"):
        with suppress(OSError):  # It has ended.
            mapped = text_of(path)
            for home in homes:
                users[home] += [int(path.split("/")[2])] if f" {home}/" in mapped else []
    return users


def collect(
    module: Any, prefix: str, link: str, compiler: "str | None" = None, processes: bool = False, downloads: str = ""
) -> "dict[str, Any]":
    prefix, linked = os.path.realpath(prefix), os.path.realpath(link)
    places = [link, *glob(os.path.join(escape(prefix), "cuda-*")), *glob("/usr/local/cuda-*")]
    last_default = re.findall(r"^(/.*)/lib64$", text_of(default.LIBRARIES), re.MULTILINE)
    before = default.links_before()
    once_linked = [os.path.join(os.path.dirname(path), target) for path, target in before.items() if target]
    homes = sorted({os.path.realpath(path) for path in places + last_default + once_linked if os.path.isdir(path)})
    toolkits = {home: describe(home) for home in homes}
    # Without its link, the default is still the toolkit on the library path.
    active = next((home for home in [linked, *last_default] if home in toolkits and toolkits[home]["version"]), None)
    compilers = [path for pattern in SIDE_COMPILERS for path in glob(pattern)] + ([compiler] if compiler else [])
    return {
        # A default that has lost a file is repaired in its own version.
        "version": toolkits[active]["version"] if active else text_of(linked, RELEASE).strip() or None,
        "home": active,
        "toolkits": toolkits,
        "prefix": prefix,
        "taken": [path for path in places if not (toolkits.get(path) or {}).get("free")],
        "linked": linked if os.path.lexists(link) else None,
        "link_is_movable": os.path.islink(link) or not os.path.exists(link),
        "moved_links": sorted(before),
        "files": {path: text_of(path) for path in (default.PROFILE, default.LIBRARIES)},
        "loader_is_current": default.loader_is_current(),
        "default_gcc": _version_of(module, shutil.which("g++", path=SYSTEM_PATH)),
        "other_gccs": {path: _version_of(module, path) for path in compilers},
        "downloads": glob(os.path.join(escape(downloads), "*")) if downloads else [],
        "processes": _users_of(homes) if processes else {},
    }
