"""One host's driver as it was found, and as it is wanted."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ...module_utils._core.report import Pending, Problem
from ...module_utils._gpu.readiness import readiness
from ...module_utils._nvidia_driver.names import is_core, of_driver
from .._core.planning import Context, Survey
from .._resolver.versions import stack

NOTES = "nvidia_run"
"""The key of a survey under which the role's actions keep what they have learnt in this run."""

# Their NVSwitches are not on the PCI bus, and are managed over InfiniBand.
NVLINK5_GPUS = ("2901", "3182")
# Packages that hold one flavour of the kernel module, or that depend on one.
FLAVORED = re.compile(
    r"kmod-nvidia|-dkms(-\d+.*|-open)?$|kernel-(source|open)|headless|^nvidia-(open|driver-\d)|^cuda-dr"
)


class Wanted(NamedTuple):
    version: str
    flavor: str
    fabric_manager: bool
    warnings: list[Problem]


class Host:
    def __init__(self, context: Context) -> None:
        self.context, self.settings = context, context.settings
        self.system: Survey = context.survey["os"]
        self.found: Survey = context.survey["nvidia_driver"]
        self.gpus: Survey = context.survey["gpus"]
        self.notes: Survey = context.survey.get(NOTES, {})
        self.offer: Survey | None = self.found.get("offer")
        self.source: str = self.settings["nvidia_driver_source"]
        self.live: bool = not self.settings["gpufleet_image_build"]
        self.works: bool = self.live and self.gpus["smi"] is not None
        self.fault: str | None = (self.gpus["problem"] or {}).get("code")
        self.kernels: list[str] = self.found["kernels"]
        """The kernel to build for, and then the next boot's if that is another."""

    @cached_property
    def packages(self) -> dict[str, str]:
        """The driver's installed packages, and their versions."""
        versions = {name: item["version"] for name, item in self.found["packages"].items()}
        return {name: version for name, version in versions.items() if of_driver(name, version)}

    @cached_property
    def packaged(self) -> bool:
        return any(is_core(*package) for package in self.packages.items())

    @cached_property
    def foreign(self) -> bool:
        """Whether there is a driver that neither packages nor the runfile account for, as in a container."""
        if self.packaged or self.found["runfile"] or not self.live or self.fault == "driver_not_installed":
            return False
        return bool(self.works or self.fault == "driver_mismatch" or self.gpus["installed"] or self.gpus["loaded"])

    @cached_property
    def version(self) -> str | None:
        version: str | None = self.found["version"]
        if self.foreign and self.works:
            version = self.gpus["smi"]["driver_version"]
        elif self.foreign:
            version = (self.gpus["installed"] or {}).get("version") or (self.gpus["loaded"] or {}).get("version")
        return version

    def module(self, release: str) -> Survey | None:
        module: Survey | None = {self.gpus["kernel"]: self.gpus["installed"], **self.found["modules"]}.get(release)
        return module

    def has_module(self, release: str) -> bool:
        module = self.module(release)
        return module is not None and module["version"] in (None, self.version)

    @cached_property
    def flavor(self) -> str | None:
        modules = [*map(self.module, self.kernels), self.gpus["loaded"] if self.works else None]
        known = (module["flavor"] for module in modules if module and module["version"] == self.version)
        by_name = "open" if any(re.search(r"-open\b", name) for name in self.packages) else "proprietary"
        # An interrupted install may have brought only packages that both flavours share.
        named = self.packaged and (by_name == "open" or any(map(FLAVORED.search, self.packages)))
        return next(filter(None, known), by_name if named else None)

    @cached_property
    def reboot(self) -> Pending | None:
        return readiness(self.gpus).reboot if self.live else None

    @cached_property
    def nvlink5(self) -> bool:
        return sum(gpu["device_id"] in NVLINK5_GPUS for gpu in self.gpus["pci_gpus"]) >= 8

    @property
    def processes(self) -> list[Survey]:
        gpus = self.gpus["smi"]["gpus"] if self.works else ()
        return [process for gpu in gpus for process in gpu["processes"] if process["compute"]]

    def wanted(self, offered: Iterable[str] | None = None) -> Wanted:
        found = {**self.found, "version": self.version, "kernel_module": self.flavor}
        parts: dict[str, Any] = stack(
            replace(self.context, survey={**self.context.survey, "nvidia_driver": found}), offered
        )
        fabric = self.settings["nvidia_driver_fabric_manager"]
        fabric = bool(parts["fabric_manager"] or self.nvlink5) if fabric is None else fabric
        return Wanted(parts["driver"], parts["kernel_module"], fabric, parts["warnings"])
