"""The PJ2 builds on a host, the one in use, and what a build for its GPUs would need."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any

from .._core import deadline
from .._core.checksum import checksum_of
from . import builds, host
from .compilers import toolkit_version

CUDA_START_SECONDS = 120


def _cuda_fault() -> "str | None":
    """Where the bridge loads but cuInit fails, even tasks that use no GPU fail."""

    def start() -> "str | None":
        try:
            status = ctypes.CDLL("libcuda.so.1").cuInit(0)
        except OSError as error:
            return str(error)
        return f"cuInit gives error {status}" if status else None

    try:
        fault: str | None = deadline.call(start, CUDA_START_SECONDS)
    except (deadline.Late, deadline.Crashed):
        return "cuInit hangs or crashes"
    return fault


def collect(module: Any, cuda_home: "str | None" = None) -> "dict[str, Any]":
    """`cuda_home` is given for a GPU host."""
    found = [build for build in map(builds.describe, sorted(Path(host.BUILDS).glob("[0-9]*"))) if build]
    home = os.readlink(host.LINK) if os.path.islink(host.LINK) else None
    in_use = next((build for build in found if build["home"] == home), None)
    return {
        "version": in_use and in_use["version"],
        "in_use": in_use,
        "builds": found,
        "archive": str(checksum_of(host.ARCHIVE, "sha256")) if os.path.exists(host.ARCHIVE) else None,
        "checksums": host.read_json(host.CHECKSUMS) or {},
        "cluster": host.read_json(host.CLUSTER_FILE),
        "python": sys.executable,
        "cuda": cuda_home and toolkit_version(module, cuda_home),
        "cuda_fault": cuda_home and _cuda_fault(),
    }
