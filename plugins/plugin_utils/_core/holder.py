"""Names a run on this controller, and tells whether a run so named is still going."""

from __future__ import annotations

import getpass
import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...module_utils._core.report import Problem


def describe(pid: int) -> dict[str, Any]:
    user = str(os.getuid())
    with suppress(KeyError, OSError):  # Containers often run as a user without a name.
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    return {"user": user, "controller": socket.gethostname(), "pid": pid, "pids": _pids(), "started": _started(pid)}


def is_alive(holder: Mapping[str, Any]) -> bool | None:
    """None for a run on another controller."""
    if (holder["controller"], holder["pids"]) != (socket.gethostname(), _pids()):
        return None
    try:
        os.kill(holder["pid"], 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return _started(holder["pid"]) in (holder["started"], None)


def obstacle(lease: Mapping[str, Any]) -> Problem | None:
    """Why another run's lease cannot be taken over. A run that is seen to be alive keeps it however long it takes."""
    holder = lease["holder"]
    alive = is_alive(holder)
    if alive is False or (alive is None and lease["left"] <= 0):
        return None
    cause = f"Another run holds this host: {name(holder)}, for {max(lease['age'], 0) / 60:.0f} min."
    if alive:
        return Problem("locked", cause, "It is still going. Wait for it, or end it.")
    remedy = (
        f"Wait for it; its lock expires in {lease['left'] / 60:.0f} min. If that run has ended, "
        "pass --break-lock (to ansible-playbook, -e gpufleet_break_lock=true)."
    )
    return Problem("locked", cause, remedy)


def name(holder: Mapping[str, Any]) -> str:
    return "{user}@{controller}, process {pid}".format(**holder)


def _pids() -> str:
    """Where a process number means something: two containers or machines may share a host name."""
    parts = []
    with suppress(OSError):
        parts.append(os.readlink("/proc/self/ns/pid"))
        parts.append(Path("/etc/machine-id").read_text(encoding="ascii").strip()[:8])
    return " ".join(parts)


def _started(pid: int) -> str | None:
    """What tells a process from an earlier one of the same number. None where /proc does not say."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
        state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    except OSError:
        return None
    return "ended" if state == "Z" else f"{boot} {fields[18]}"
