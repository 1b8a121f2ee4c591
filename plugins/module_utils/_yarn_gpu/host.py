"""What both YARN roles need to know of a host."""

import os
import socket
from typing import Any

from .._core.drain_marks import mark_of
from .._core.report import Refusal
from .._gpu import kernels
from .._gpu import nvidia_smi as _nvidia_smi

USUAL_NVIDIA_SMI = "/usr/bin/nvidia-smi"


def devices_cgroup(root: str) -> "str | None":
    """Where the cgroup v1 devices controller is mounted."""
    for line in kernels.read(root, "proc/mounts").splitlines():
        _, path, kind, options, *_ = line.split()
        if kind == "cgroup" and "devices" in options.split(","):
            return path
    return None


def _nvidia_smi_path(executable: "str | None") -> "str | None":
    try:
        return os.path.abspath(_nvidia_smi.find(executable))
    except Refusal:
        return None


def describe(module: Any, root: str, nvidia_smi: "str | None") -> "dict[str, Any]":
    return {
        "fqdn": socket.getfqdn(),
        "devices_cgroup": devices_cgroup(root),
        "nvidia_smi": _nvidia_smi_path(nvidia_smi),
        "drained": os.path.exists(mark_of("yarn")),
        "boot_tool": next((tool for tool in ("grubby", "update-grub") if module.get_bin_path(tool)), None),
    }
