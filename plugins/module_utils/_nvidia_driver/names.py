"""Which packages belong to the driver, told from their names and versions."""

import re
from typing import Any, Mapping

_FAMILY = re.compile(r"nvidia|^cuda-drivers|^libcuda|^libnv|^libxnvctrl", re.I)
_UPSTREAM = re.compile(r"(?:\d+:)?(\d{3}(?:\.\d+){1,2})(?![\d.])")
# These work with any driver, and distributions release them on their own schedule.
_LOOSE = re.compile(r"persistenced|modprobe|settings|xconfig|xnvctrl|nvidia-detect|pinning", re.I)
# These must match the driver, but also go with one that came from the runfile.
_COMPANION = re.compile(r"fabric-?manager|nscq|imex|nvsdm")
# A metapackage, such as linux-image-cloud-amd64, has no full release in its name.
_IMAGE_METAPACKAGE = re.compile(r"linux-image-(?!.*\d+\.\d+\.\d+)(?!extra)(.+)(?<!-dbg)$")

FABRIC_MANAGER = re.compile(r"nvidia-fabric-?manager(-\d+)?$")
KERNEL_IMAGE = re.compile(r"linux-image-(unsigned-)?\d+\.\d+\.\d+|kernel[\d.]*(-uek|-64k|-rt)?(-core)?$")
GLOBS = ("*nvidia*", "cuda-drivers*", "libcuda*", "libnv*", "libxnvctrl*", "nvlsm")


def upstream(version: str) -> "str | None":
    """535.309.01 for the package versions 535.309.01-0+deb12u1 and 3:535.309.01-1.el9."""
    found = _UPSTREAM.match(version)
    return found.group(1) if found else None


def of_driver(name: str, version: str) -> bool:
    """NVIDIA's other products, such as the container toolkit, have versions of another form."""
    return bool(_FAMILY.search(name) and upstream(version))


def must_match(name: str, version: str) -> bool:
    """Whether a package works only with the driver of its own version."""
    return of_driver(name, version) and not _LOOSE.search(name)


def is_core(name: str, version: str) -> bool:
    """Whether a package has files that the runfile would also install."""
    return must_match(name, version) and not _COMPANION.search(name)


def order(version: str) -> "list[int]":
    return [int(number) for number in re.findall(r"\d+", version)]


def missing_followers(packages: Mapping[str, Any]) -> "dict[str, str]":
    """The metapackages that would bring headers with each new kernel, and the versions of the kernel's own."""
    found = filter(None, map(_IMAGE_METAPACKAGE.match, packages))
    followers = {f"linux-headers-{image.group(1)}": packages[image.string]["version"] for image in found}
    return {name: version for name, version in followers.items() if name not in packages}
