"""Whether folders are on the host's own root disk, where no other host sees them unless this one exports them."""

import os
import re
from pathlib import Path
from typing import Any, Iterable


def _mounts() -> "dict[str, str]":
    """Each mount point's type. The kernel writes a space as an octal escape."""
    rows = (line.split() for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines())
    return {re.sub(r"\\(\d{3})", lambda code: chr(int(code.group(1), 8)), row[1]): row[2] for row in rows}


def collect(module: Any, paths: Iterable[str]) -> "dict[str, bool]":
    """`~NAME` stands for a home. One whose account is yet to be made is under /home."""
    mounts = _mounts()
    is_diskless = mounts.get("/", "").startswith(("nfs", "lustre"))

    def on_root_disk(path: str) -> bool:
        real = Path(os.path.realpath(re.sub(r"^~", "/home/", os.path.expanduser(path))))
        return not is_diskless and not any(str(folder) in mounts for folder in [real, *real.parents][:-1])

    return {path: on_root_disk(path) for path in paths}
