"""A host's kernels and their NVIDIA modules. `root` is where the host's file system is found."""

import os
import re
from glob import escape, glob
from typing import Any

from .._core.commands import execute

# Debian gives the module a name per driver series, such as nvidia-current-open.ko.
_MODULE = re.compile(r"^((?:\S*/)?nvidia(?:-current|-tesla(?:-\d+)?|-legacy-\d+xx)?(?:-open)?\.ko(?:\.\w+)?):", re.M)


def read(root: str, path: str) -> str:
    """A file's text; empty if it is missing or closed to this user."""
    try:
        with open(os.path.join(root, path), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def matching(root: str, pattern: str) -> "list[str]":
    """The paths that match a glob pattern, sorted, and relative to `root`."""
    return sorted(os.path.relpath(path, root) for path in glob(os.path.join(escape(root), pattern)))


def running(root: str) -> str:
    return read(root, "proc/sys/kernel/osrelease").strip() or os.uname().release


def bootable(root: str) -> "list[str]":
    """The releases that have both an image in /boot and modules, oldest first."""
    releases = [path[len("boot/vmlinuz-") :] for path in matching(root, "boot/vmlinuz-*")]
    return sorted(
        (release for release in releases if os.path.isdir(os.path.join(root, "lib/modules", release))),
        key=lambda release: [int(number) for number in re.findall(r"\d+", re.split(r"\.(?:el|amzn)", release)[0])],
    )


def next_boot(root: str) -> "str | None":
    """The release that GRUB is set to start, else the newest. None if that cannot be determined."""
    releases = bootable(root)
    entry = _default_entry(root)
    if entry == "0":
        listed = re.findall(r"^\s*linux\w*\s+\S*/vmlinuz-(\S+)", _grub_file(root, "grub.cfg"), re.M)
        return next((release for release in listed + releases[::-1] if release in releases), None)
    # A title or an id holds its release. A position in the menu, such as "1>2", does not.
    return max((release for release in releases if release in entry), key=len, default=None)


def _default_entry(root: str) -> str:
    saved = dict(re.findall(r"^(\w+)=(.*)$", _grub_file(root, "grubenv"), re.M))
    files = ["etc/default/grub", *matching(root, "etc/default/grub.d/*.cfg")]
    settings = re.findall(r"""^\s*GRUB_DEFAULT=["']?([^"'#\n]*)""", "\n".join(read(root, f) for f in files), re.M)
    default = settings[-1].strip() if settings else "0"
    entry: str = saved.get("next_entry") or (saved.get("saved_entry") if default == "saved" else default) or "0"
    return "0" if entry.startswith("gnulinux-simple-") else entry


def _grub_file(root: str, name: str) -> str:
    return read(root, f"boot/grub/{name}") or read(root, f"boot/grub2/{name}")


def module_path(root: str, release: str) -> "str | None":
    """The NVIDIA module that modprobe would find for a kernel."""
    folder = os.path.join("lib/modules", release)
    lines = [line for line in read(root, f"{folder}/modules.dep").splitlines() if "nvidia" in line]
    paths = [os.path.join(root, folder, name) for name in _MODULE.findall("\n".join(lines))]
    return next(filter(os.path.exists, paths), None)


def installed_module(module: Any, root: str, release: str) -> "dict[str, Any] | None":
    """Its `path`, `version` and `flavor`. The last two are None on a host without modinfo."""
    path = module_path(root, release)
    if path is None:
        return None
    modinfo = module.get_bin_path("modinfo")
    fields = dict(re.findall(r"^(version|license): +(.+)$", execute([modinfo, path]).stdout, re.M) if modinfo else [])
    flavor = {"NVIDIA": "proprietary", "Dual MIT/GPL": "open"}.get(fields.get("license", ""))
    return {"path": path, "version": fields.get("version"), "flavor": flavor}


def loaded_module(root: str) -> "dict[str, Any] | None":
    """Its `version` and `flavor`."""
    banner = read(root, "proc/driver/nvidia/version").partition("\n")[0]
    version = re.search(r"\s(\d{3,}(?:\.\d+)+)", banner)
    if version is None:
        return None
    return {"version": version.group(1), "flavor": "open" if "Open Kernel Module" in banner else "proprietary"}
