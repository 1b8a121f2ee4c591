"""The installed NVIDIA driver: where it came from, its locks, its daemons, and the kernels that it is built for."""

import os
import re
from collections import Counter
from glob import glob
from typing import Any, Mapping

from .._gpu import kernels
from . import installed, system
from .names import is_core, upstream

UNINSTALLER = "/usr/bin/nvidia-uninstall"


def _version(packages: Mapping[str, Mapping[str, Any]], runfile: bool) -> "str | None":
    """That of the library in use, since an upgrade by hand often leaves packages of an older branch behind."""
    core = Counter(upstream(item["version"]) for name, item in packages.items() if is_core(name, item["version"]))
    if not core and not runfile:
        return None
    for link in glob("/usr/lib64/libnvidia-ml.so.1") + glob("/usr/lib/*64-linux-gnu/libnvidia-ml.so.1"):
        found = re.search(r"\.so\.(\d{3}\.[\d.]+)$", os.path.realpath(link))
        if found:
            return found.group(1)
    return core.most_common(1)[0][0] if core else None


def collect(module: Any, root: str = "/", kernel: "str | None" = None, image: bool = False) -> "dict[str, Any]":
    """`kernel` is the release to build for. An `image` may be built in a chroot, under a kernel that is not its own."""
    manager = installed.manager_name()
    packages, daemons = installed.packages(module, manager), system.daemons(module)
    runfile = os.path.exists(UNINSTALLER)
    running, next_boot = kernels.running(root), kernels.next_boot(root)
    borrowed = image and next_boot and running not in kernels.bootable(root)
    releases = list(dict.fromkeys(filter(None, [kernel or (None if borrowed else running), next_boot])))
    return {
        "version": _version(packages, runfile),
        "manager": manager,
        "packages": packages,
        "runfile": runfile,
        "dkms": sorted({os.path.basename(path) for path in glob("/var/lib/dkms/nvidia*/[0-9]*")}),
        "kernels": releases,
        # The `gpus` collector reads the running kernel's, and modinfo is slow on a compressed module.
        "modules": {name: kernels.installed_module(module, root, name) for name in releases if name != running},
        "headers": [name for name in releases if os.path.isdir(os.path.join(root, "lib/modules", name, "build"))],
        "stale_boot_images": system.stale_boot_images(root, releases),
        "daemons": daemons,
        "to_configure": [list(step.change) for step in system.file_steps(module, manager, packages, daemons)],
        "to_remove": [list(step.change) for step in system.removal_steps(module, manager)],
        "boot_id": kernels.read(root, "proc/sys/kernel/random/boot_id").strip(),
    }
