"""The operating system, the machine's size and its addresses."""

import fcntl
import os
import socket
import struct
from pathlib import Path
from typing import Any

from ansible.module_utils import distro

from ..packaging.dpkg import unfinished

SIOCGIFADDR = 0x8915


def family_of(name: str, like: str) -> "str | None":
    kin = {name, *like.split()}
    if name == "amzn":
        return "amazon"
    if kin & {"debian", "ubuntu"}:
        return "debian"
    return "el" if kin & {"rhel", "centos", "ol"} else None


def _interfaces() -> "list[dict[str, str]]":
    """Each interface's IPv4 address, the default route's first."""
    routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    default = {route[0] for route in routes if route[1] == "00000000"}
    found = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        for _, name in socket.if_nameindex():
            try:
                reply = fcntl.ioctl(probe, SIOCGIFADDR, struct.pack("256s", name.encode()))
            except OSError:  # It has no IPv4 address.
                continue
            found.append({"name": name, "address": socket.inet_ntoa(reply[20:24])})
    return sorted(found, key=lambda item: item["name"] not in default)


def collect(module: Any) -> "dict[str, Any]":
    release = distro.os_release_info()
    name, version = release.get("id", "unknown"), release.get("version_id", "")
    major = version.partition(".")[0]
    system = os.uname()
    return {
        "id": name,
        "version": version,
        "major": int(major) if major.isdigit() else None,
        "family": family_of(name, release.get("id_like", "")),
        "codename": release.get("version_codename"),
        "name": release.get("pretty_name", name),
        "arch": system.machine,
        "kernel": system.release,
        "hostname": system.nodename,
        "glibc": (os.confstr("CS_GNU_LIBC_VERSION") or "").rpartition(" ")[2],
        "systemd": os.path.isdir("/run/systemd/system"),
        "cores": len(os.sched_getaffinity(0)),
        "memory_mib": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20,
        "interfaces": _interfaces(),
        "unfinished_packages": unfinished(),
    }
