"""Tells of a download that is still running. Ansible has no event for a task that has not ended."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

DRIVER_MARKER = "GPUFLEET_DRIVER_MARKER"
"""The variable in which the Python driver gives the text that starts its messages among Ansible's output."""


def progress_line(host: str, progress: Mapping[str, Any]) -> str:
    if marker := os.environ.get(DRIVER_MARKER):
        return marker + json.dumps({"kind": "progress", "host": host, "progress": progress})
    total = f" of {progress['total'] >> 20}" if progress["total"] else ""
    return f"downloading: [{host}] {progress['what']}, {progress['done'] >> 20}{total} MiB"
