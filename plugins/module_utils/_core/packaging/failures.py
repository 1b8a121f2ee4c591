"""Tells from a package manager's output why it failed."""

import re

from ..commands import ending
from ..report import Problem

# The first that matches counts: a full disk and a wrong checksum also fail a download.
_CAUSES = (
    (
        r"No space left on device|enough free space|more space needed|needs \S+ (more space )?on the",
        Problem("disk_full", "a disk is full", "Free some space. `df -h` shows where."),
    ),
    (
        r"Could not get lock|Failed to lock|lock was locked by|lockfile is held",
        Problem("package_locked", "another package manager is running", "Run again when it has ended."),
    ),
    (
        r"Hash Sum mismatch|File has unexpected size|[Cc]hecksum doesn't match|does not match intended download",
        Problem("checksum_mismatch", "a package source sent a damaged file", "Check that source, and any proxy."),
    ),
    (
        r"Failed to fetch|Failed to update apt cache|Failed to download|Error downloading|Cannot download",
        Problem("download_failed", "a download failed", "Check the host's package sources, network and proxy."),
    ),
)
_OTHER = "Check the host's package sources and free disk space, and that no other package manager is running."


def diagnose(what: str, said: str) -> Problem:
    """`what` is such as "apt-get failed"."""
    for pattern, problem in _CAUSES:
        found = re.search(rf"^.*(?:{pattern}).*", said, re.M)
        if found:
            return problem._replace(cause=f"{what}, because {problem.cause}: {ending(found.group())}\n")
    return Problem("package_manager", f"{what}: {ending(said)}\n", _OTHER)
