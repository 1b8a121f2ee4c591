"""The driver's configuration files, daemons and initramfs images."""

import os
import re
from typing import Any, Iterable, Iterator, Mapping

from .._core import files
from .._core.commands import execute
from .._core.files import MARK, Step
from .._core.systemd import at_boot, unit_path
from .._gpu.kernels import read
from . import locks

BLACKLIST = "/etc/modprobe.d/gpufleet-nouveau.conf"
BOOT_MODULES = "/etc/modules-load.d/gpufleet-nvlink.conf"
NVLINK_MODULE = "ib_umad"
PERSISTENCED, FABRIC_MANAGER = "nvidia-persistenced", "nvidia-fabricmanager"
PERSISTENCED_UNIT = unit_path(f"{PERSISTENCED}.service")
_PROGRAMS = {PERSISTENCED: "nvidia-persistenced", FABRIC_MANAGER: "nv-fabricmanager"}

_BLACKLIST_TEXT = f"""# {MARK}
blacklist nouveau
blacklist nova_core
options nouveau modeset=0
"""

_UNIT_TEXT = """# {mark}
[Unit]
Description=NVIDIA persistence daemon

[Service]
Type=forking
ExecStart={program} --persistence-mode
ExecStopPost=/bin/rm -rf /run/nvidia-persistenced

[Install]
WantedBy=multi-user.target
"""


def daemons(module: Any) -> "dict[str, dict[str, Any]]":
    """For each of the driver's daemons that is installed: its `program`, `at_boot` and `active`."""
    programs = {name: module.get_bin_path(program) for name, program in _PROGRAMS.items()}
    found = {}
    units = {name: f"{name}.service" for name in programs if programs[name]}
    enabled = at_boot(module, list(units.values())) if units else {}
    for name, unit in units.items():
        output = execute(["systemctl", "show", "--property=ActiveState", name]).stdout
        state = dict(re.findall(r"^(\w+)=(.*)$", output, re.M))
        if state:  # An image may be built where systemd does not run.
            active = state["ActiveState"] == "active"
            found[name] = {"program": programs[name], "at_boot": enabled.get(unit, ""), "active": active}
    return found


def file_steps(
    module: Any, manager: "str | None", packages: Mapping[str, Any], found: Mapping[str, Mapping[str, Any]]
) -> "list[Step]":
    """How the locks and files differ from those of a host with a driver. `found` is what `daemons` returned."""
    steps = [*locks.steps(module, manager, packages), files.file_step(locks.root_file(BLACKLIST, _BLACKLIST_TEXT))]
    daemon = found.get(PERSISTENCED)
    # The runfile brings no unit, and Ubuntu's cannot be enabled and leaves persistence mode off.
    if daemon and (daemon["at_boot"] in ("", "static") or MARK in read("/", PERSISTENCED_UNIT)):
        text = _UNIT_TEXT.format(mark=MARK, program=daemon["program"])
        steps.append(files.file_step(locks.root_file(PERSISTENCED_UNIT, text)))
    if "nvlsm" in packages:  # Fabric Manager reaches the newest NVSwitches through this module.
        steps.append(files.file_step(locks.root_file(BOOT_MODULES, f"# {MARK}\n{NVLINK_MODULE}\n")))
    return list(filter(None, steps))


def removal_steps(module: Any, manager: "str | None") -> "list[Step]":
    """A link in the unit's place is an admin's mask, and stays."""
    ours = [path for path in (BLACKLIST, BOOT_MODULES, PERSISTENCED_UNIT) if not os.path.islink(path)]
    return list(filter(None, [*locks.steps(module, manager, {}), *map(files.removal_step, ours)]))


def boot_images(root: str, releases: Iterable[str]) -> Iterator["tuple[str, str]"]:
    for release in releases:
        for name in (f"initrd.img-{release}", f"initramfs-{release}.img"):
            if os.path.exists(os.path.join(root, "boot", name)):
                yield release, os.path.join(root, "boot", name)


def stale_boot_images(root: str, releases: Iterable[str]) -> "list[str]":
    """The kernels whose initramfs is older than the blacklist, and so would still load nouveau."""
    written = os.path.getmtime(BLACKLIST) if os.path.exists(BLACKLIST) else float("inf")
    return [release for release, path in boot_images(root, releases) if os.path.getmtime(path) < written]
