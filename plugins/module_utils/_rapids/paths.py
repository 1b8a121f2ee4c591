"""Where the role `rapids` keeps things on a node."""

import json
from pathlib import Path
from typing import Any

HOME = "/opt/rapids"
DISCOVERY = f"{HOME}/getGpusResources.sh"
DESCRIPTION = f"{HOME}/cluster.json"
"""The workers that executors were sized for, and how the smoke query and a training are started."""


def description() -> "dict[str, Any]":
    """Empty if it is missing or damaged, which the next run of the role mends."""
    try:
        return dict(json.loads(Path(DESCRIPTION).read_text()))
    except (OSError, ValueError, TypeError):
        return {}
