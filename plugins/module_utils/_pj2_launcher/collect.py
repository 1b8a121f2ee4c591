"""The Launcher on this host."""

import os
from typing import Any

from .._core.systemd import unit_path
from .._pj2 import host


def collect(module: Any, name: "str | None" = None) -> "dict[str, Any]":
    """`name` is the inventory's for this node. It is given back, so that its peers' planners see it."""
    paths = (unit_path(host.LAUNCHER_UNIT), host.NODE_FILE)
    return {"installed": any(map(os.path.exists, paths)), "chosen_name": name}
