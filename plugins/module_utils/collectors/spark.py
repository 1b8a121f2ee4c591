"""The Spark releases that gpufleet has installed, and the one in use."""

import os
import re
from glob import glob
from pathlib import Path
from typing import Any

from ..schedulers.marks import mark_of

LINK = "/opt/gpufleet/spark"
CONF = "/etc/gpufleet/spark"


def release_in(home: str) -> "dict[str, str] | None":
    for jar in Path(home, "jars").glob("spark-core_*.jar"):
        scala, _, version = jar.stem[len("spark-core_") :].partition("-")
        if all(os.access(os.path.join(home, "bin", name), os.X_OK) for name in ("spark-class", "spark-submit")):
            return {"version": version, "scala": scala}
    return None


def collect(module: Any, limits: "dict[str, Any] | None" = None) -> "dict[str, Any]":
    """`limits` are what the inventory lets this worker offer. They pass through, since peers size executors by them."""
    linked = os.readlink(LINK) if os.path.islink(LINK) else None
    named = re.match(rf"{LINK}-(\d+\.\d+\.\d+)", linked or "")
    trees = glob(f"{LINK}-*")
    return {
        "version": named and named.group(1),  # A release that has lost a file is repaired, not moved.
        "scala": None,
        **((release_in(linked) if linked else None) or {}),
        "home": linked,
        "limits": limits or {},
        "homes": [home for home in trees if release_in(home)],
        "trees": trees,
        "has_worker": os.path.exists("/etc/systemd/system/gpufleet-spark-worker.service"),
        "drained": os.path.exists(mark_of("spark")),
    }
