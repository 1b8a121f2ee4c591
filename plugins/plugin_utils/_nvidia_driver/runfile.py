"""Where the driver's runfile comes from."""

from __future__ import annotations

import re
from typing import Any

from ...module_utils._core.checksum import parse_checksum
from ...module_utils._core.report import Problem, Refusal
from .._core.planning import source
from .host import Host

DOWNLOADS = "https://us.download.nvidia.com"


def offered(host: Host) -> list[str] | None:
    """The version in the name of the user's own runfile, if it has one."""
    location = host.settings["nvidia_driver_runfile"]
    found = re.search(r"-(\d{3}(?:\.\d+){1,2})[^/]*$", source(location)["name"]) if location else None
    return [found[1]] if found else None


def artifact(host: Host, version: str) -> dict[str, Any]:
    """Arguments for `artifact`."""
    location, arch = host.settings["nvidia_driver_runfile"], host.system["arch"]
    name = f"NVIDIA-Linux-{arch}-{version}.run"
    # A release may be published for data centres only, or for desktops only.
    urls = [f"{DOWNLOADS}/{folder}/{version}/{name}" for folder in ("tesla", f"XFree86/Linux-{arch}")]
    file = source(location) if location else {"name": name, "urls": urls}
    checksum = host.settings["nvidia_driver_runfile_checksum"]
    if not checksum:
        cause = f"{file['name']} would run as root, but nvidia_driver_runfile_checksum is not set."
        raise Refusal(Problem("inventory_runfile_checksum", cause, "Set it to that file's checksum, as sha256:HEX."))
    return {**file, "checksum": str(parse_checksum(checksum, "nvidia_driver_runfile_checksum"))}
