"""Waits for the package manager's locks, with a timeout. dnf and yum would wait forever, and dpkg not at all."""

import fcntl
import struct
from contextlib import suppress
from pathlib import Path
from typing import Iterator, Sequence

from ..report import Problem, Refusal
from ..waiting import attempts

RECORD_LOCKS = (
    *("/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock"),
    "/var/lib/rpm/.rpm.lock",
)
PID_FILES = (
    *("/var/lib/dnf/rpmdb_lock.pid", "/var/cache/dnf/metadata_lock.pid", "/var/cache/dnf/download_lock.pid"),
    "/var/run/yum.pid",
)
_FLOCK = struct.Struct("hhqqi4x")  # type, whence, start, length, pid


def _program(pid: int) -> str:
    """A process's name and PID. Its arguments are left out, since they may hold a password."""
    return "{} (process {})".format(Path(f"/proc/{pid}/comm").read_text(errors="replace").strip(), pid)


def _holders(record_locks: Sequence[str], pid_files: Sequence[str]) -> Iterator[str]:
    for path in record_locks:
        with suppress(OSError), open(path, "rb") as file:
            kind, *_, pid = _FLOCK.unpack(fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, 0, 0, 0, 0)))
            if kind != fcntl.F_UNLCK:
                yield "{} holds {}".format(_program(pid) if pid > 0 else "Another process", path)
    for path in pid_files:
        with suppress(OSError, ValueError):
            holder = _program(int(Path(path).read_text()))
            if any(name in holder.lower() for name in ("dnf", "yum", "python", "packagekit")):  # Else it is stale.
                yield f"{holder} holds {path}"


def wait_until_free(
    seconds: float, record_locks: Sequence[str] = RECORD_LOCKS, pid_files: Sequence[str] = PID_FILES
) -> None:
    for _ in attempts(seconds, 0.2):
        holder = next(_holders(record_locks, pid_files), None)
        if holder is None:
            return
    remedy = "Run again when it has ended, or raise gpufleet_package_lock_seconds."
    raise Refusal(Problem("package_locked", f"{holder}, and did not let go within {seconds} s.", remedy))
