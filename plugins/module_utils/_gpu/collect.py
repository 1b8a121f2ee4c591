"""A host's NVIDIA hardware, the state of its driver, and what nvidia-smi says."""

import os
import re
from functools import lru_cache
from typing import Any

from .._core.report import Refusal
from . import kernels, nvidia_smi
from .kernels import matching, read

_NVIDIA = "0x10de"
_GPU_CLASSES = ("0x0300", "0x0302")
_NVSWITCH_CLASS = "0x0680"
_NVSWITCH_IDS = ("1ac2", "1af1", "22a3")
_SECURE_BOOT = "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"


@lru_cache(maxsize=None)
def shared(module: Any, executable: "str | None", root: str) -> "dict[str, Any]":
    """One reading for all of a survey's collectors."""
    return read_state(module, executable, root)


def collect(module: Any, executable: "str | None" = None, root: str = "/") -> "dict[str, Any]":
    return shared(module, executable, root)


def read_state(module: Any, executable: "str | None" = None, root: str = "/", timeout: float = 120) -> "dict[str, Any]":
    """`root` is where the host's /sys, /proc, /boot and /lib/modules are found.

    Exactly one of `smi` and `problem` is None.
    """
    try:
        smi, problem = nvidia_smi.read(executable, timeout), None
    except Refusal as refusal:
        smi, problem = None, dict(refusal.problems[0]._asdict())
    # nvidia-smi loads the module if it can, so the rest is read after it.
    devices = _nvidia_devices(root)
    kernel, next_kernel = kernels.running(root), kernels.next_boot(root)
    return {
        "smi": smi,
        "problem": problem,
        "pci_gpus": [device for device in devices if device["class"] in _GPU_CLASSES],
        "nvswitches": [d for d in devices if d["class"] == _NVSWITCH_CLASS and d["device_id"] in _NVSWITCH_IDS],
        "kernel": kernel,
        "next_kernel": next_kernel,
        "kernels_with_module": [
            release for release in sorted({kernel, *kernels.bootable(root)}) if kernels.module_path(root, release)
        ],
        "loaded": kernels.loaded_module(root),
        "installed": kernels.installed_module(module, root, kernel),
        "nouveau": bool(re.search(r"^nouveau ", read(root, "proc/modules"), re.M)),
        "secure_boot": read(root, _SECURE_BOOT).endswith("\x01"),
    }


def _nvidia_devices(root: str) -> "list[dict[str, Any]]":
    """Physical functions only: a card that is split for virtual machines counts once."""
    return [
        {
            "address": os.path.basename(folder),
            "device_id": read(root, f"{folder}/device").strip()[2:],
            "class": read(root, f"{folder}/class")[:6],
            "driver": _link_name(os.path.join(root, folder, "driver")),
        }
        for folder in matching(root, "sys/bus/pci/devices/*")
        if read(root, f"{folder}/vendor").strip() == _NVIDIA and not _link_name(os.path.join(root, folder, "physfn"))
    ]


def _link_name(path: str) -> "str | None":
    return os.path.basename(os.readlink(path)) if os.path.islink(path) else None
