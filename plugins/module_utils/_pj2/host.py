"""Where PJ2 lives on a host, and which of its processes run there."""

import json
from pathlib import Path
from typing import Any

from .._core.processes import of_unit

USER = "pj2"
STATE = "/var/lib/gpufleet/pj2"
LINK = "/opt/gpufleet/pj2"
BUILDS = "/opt/gpufleet/pj2-builds"
ARCHIVE = f"{BUILDS}/archive.jar"
CHECKSUMS = f"{BUILDS}/checksums.json"
CLUSTER_FILE = "/etc/gpufleet/pj2/cluster.json"
NODE_FILE = "/etc/gpufleet/pj2/node.env"
COMMAND = "/usr/local/bin/pj2"

TRACKER, TRACKER_UNIT = "edu.rit.pj2.tracker.Tracker", "gpufleet-pj2-tracker.service"
LAUNCHER, LAUNCHER_UNIT = "edu.rit.pj2.tracker.Launcher", "gpufleet-pj2-launcher.service"
BACKEND = "edu.rit.pj2.Backend"
NODE_NAME = r"[A-Za-z0-9._-]{1,200}"  # The Tracker's links and its `nodeName=` take nothing else.


def read_json(path: str) -> "dict[str, Any] | None":
    """None for a file that is missing or damaged."""
    try:
        content = json.loads(Path(path).read_text())
    except (OSError, ValueError):
        return None
    return content if isinstance(content, dict) else None


def as_options(words: "list[str]") -> "dict[str, str]":
    return dict(word.partition("=")[::2] for word in words)


def daemon_options(main_class: str, unit: str) -> "dict[str, str] | None":
    """The `key=value` arguments that a daemon really runs with; None if it does not run."""
    return next(map(as_options, of_unit(unit, main_class).values()), None)
