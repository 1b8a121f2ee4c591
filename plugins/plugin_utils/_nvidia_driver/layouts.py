"""The packages that make a driver without a display, for each system and source.

Names have changed between branches, so each place lists the names that it has had, with {} for the branch. The first
that is on offer at the wanted version is taken.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...module_utils._nvidia_driver.names import order, upstream
from .._core.planning import Survey

Place = tuple[str, ...]
FLAVORS = ("open", "proprietary")
FABRIC_MANAGER: Place = ("nvidia-fabricmanager-{}", "nvidia-fabricmanager", "nvidia-fabric-manager")


class Layout(NamedTuple):
    open: Place
    proprietary: Place
    required: tuple[Place, ...]
    optional: tuple[Place, ...] = ()
    any_version: tuple[str, ...] = ()


DEBIAN = Layout(
    open=("nvidia-open-kernel-dkms",),
    proprietary=("nvidia-kernel-dkms",),
    required=(("nvidia-smi",), ("libcuda1",)),
    optional=(("libnvidia-nvvm4",),),
    any_version=("nvidia-persistenced",),
)
NVIDIA_FOR_DEBIAN = Layout(
    open=("nvidia-kernel-open-dkms",),
    proprietary=("nvidia-kernel-dkms",),
    required=(("nvidia-driver-cuda", "nvidia-smi"), ("libcuda1",)),
    optional=(("libnvidia-nvvm4",), ("nvidia-persistenced",)),
)
UBUNTU = Layout(
    open=("nvidia-headless-{}-server-open", "nvidia-headless-{}-open"),
    proprietary=("nvidia-headless-{}-server", "nvidia-headless-{}"),
    required=(("nvidia-utils-{}-server", "nvidia-utils-{}"),),
)
NVIDIA_FOR_UBUNTU = Layout(
    open=("nvidia-dkms-{}-open", "nvidia-kernel-open-{}", "nvidia-dkms-open"),
    proprietary=("nvidia-dkms-{}", "nvidia-dkms"),
    required=(("libnvidia-compute-{}", "libnvidia-compute"),),
    optional=(
        ("nvidia-utils-{}",),
        ("libnvidia-cfg1-{}", "libnvidia-cfg1"),
        ("nvidia-persistenced", "nvidia-compute-utils-{}"),
    ),
)
RPM = Layout(
    open=("kmod-nvidia-open-dkms",),
    proprietary=("kmod-nvidia-latest-dkms",),
    required=(("nvidia-driver-cuda", "nvidia-driver-latest-dkms-cuda"),),
    optional=(
        ("libnvidia-ml", "nvidia-driver-NVML", "nvidia-driver-latest-dkms-NVML"),
        ("nvidia-persistenced", "nvidia-persistenced-latest-dkms"),
    ),
)


def layout_for(system: Survey, source: str) -> Layout:
    distro, nvidia = {"debian": (DEBIAN, NVIDIA_FOR_DEBIAN), "ubuntu": (UBUNTU, NVIDIA_FOR_UBUNTU)}.get(
        system["id"], (RPM, RPM)
    )
    return distro if source == "distro" else nvidia


class PackageIndex:
    """The driver's packages that can be had, by driver version."""

    def __init__(self, packages: Mapping[str, Sequence[str]]) -> None:
        self._by_version: dict[str, dict[str, str]] = {}
        for name, builds in packages.items():
            for build in sorted(builds, key=order):
                self._by_version.setdefault(str(upstream(build)), {})[name] = build

    def all(self) -> list[str]:
        return sorted(self._by_version, key=order)

    def at(self, version: str) -> dict[str, str]:
        """Each package's newest build."""
        return self._by_version.get(version, {})

    def pick(self, place: Place, version: str) -> str | None:
        names = (name.replace("{}", version.partition(".")[0]) for name in place)
        return next((name for name in names if name in self.at(version)), None)

    def driver(self, layout: Layout, version: str, flavor: str) -> list[str]:
        """Empty unless the whole driver can be had."""
        required = [self.pick(place, version) for place in (getattr(layout, flavor), *layout.required)]
        optional = [self.pick(place, version) for place in layout.optional]
        return list(filter(None, required + optional)) if all(required) else []

    def versions(self, layout: Layout, flavors: Sequence[str] = FLAVORS) -> list[str]:
        return [version for version in self.all() if any(self.driver(layout, version, flavor) for flavor in flavors)]
