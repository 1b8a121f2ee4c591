"""The Launcher on this host."""

import os
from typing import Any

from .._core.report import Refusal
from .._core.systemd import unit_path
from .._pj2 import host
from .._pj2.launcher import Launcher
from .._pj2.registration import Registration


def collect(module: Any, name: "str | None" = None) -> "dict[str, Any]":
    """`name` is the inventory's for this node. It is given back, so that its peers' planners see it."""
    paths = (unit_path(host.LAUNCHER_UNIT), host.NODE_FILE)
    return {"installed": any(map(os.path.exists, paths)), "chosen_name": name}


def is_registered(module: Any, name: str, cores: "int | None", gpus: "int | None") -> bool:
    """Whether the module `pj2_registration` would find nothing to do."""
    cluster = host.read_json(host.CLUSTER_FILE) or {}
    if not cluster.get("tracker") or not os.path.exists(unit_path(host.LAUNCHER_UNIT)):
        return False
    url = cluster["tracker"]["url"]
    asked = {"url": url, "name": name, "cores": cores, "gpus": gpus, "state": "present", "wait": 0, "when_busy": "fail"}
    try:
        outcome = Registration(asked, Launcher(module, url), check_mode=True).present()
    except Refusal:
        return False
    return not outcome["changed"]
