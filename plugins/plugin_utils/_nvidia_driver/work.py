"""What has to be installed or built on a host."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._nvidia_driver.names import FABRIC_MANAGER, is_core, missing_followers, must_match, upstream
from ...module_utils._nvidia_driver.system import FABRIC_MANAGER as FABRIC_DAEMON
from . import layouts, runfile
from .host import FLAVORED, Host, Wanted

LOCK_PLUGINS = {"dnf": "python3-dnf-plugin-versionlock", "yum": "yum-plugin-versionlock"}
NVLINK5_TOOLS = ["nvlsm", "infiniband-diags"]
_PACKAGE_NAME = re.compile(r"[A-Za-z0-9]([\w.+-]|\{\})*(?<!-)")


class Work:
    """Until the package manager has been asked, `host.offer` is None, and only the need for work is known."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.layout = layouts.layout_for(host.system, host.source)
        self.index = layouts.PackageIndex((host.offer or {}).get("packages", {}))
        self.wanted = host.wanted()
        self.driver = self._driver_differs(self.wanted)
        if self.driver and host.source == "runfile":
            self.wanted = host.wanted(runfile.offered(host))
        elif self.driver and host.offer:
            self.wanted = self._from_offer()

    def _driver_differs(self, wanted: Wanted) -> bool:
        host = self.host
        if host.version != wanted.version or host.flavor not in (None, wanted.flavor):
            return True
        unbuildable = not (host.has_module(host.kernels[0]) or self._dkms or host.works or host.reboot)
        unsound = any(not host.found["packages"][name]["sound"] for name in host.packages)
        return self.damaged or unbuildable or unsound or bool(self._strays) or bool(self._missing_extras)

    @property
    def damaged(self) -> bool:
        """Whether files are missing. A wrong path in the inventory is no reason to reinstall."""
        missing = self.host.fault in ("driver_not_installed", "nvml_missing")
        return missing and self.host.version is not None and not self.host.settings["gpufleet_nvidia_smi"]

    @property
    def _dkms(self) -> bool:
        return self.host.version in self.host.found["dkms"]

    @property
    def _strays(self) -> list[str]:
        """Packages that have moved away from the rest. Leftovers of another branch do a working driver no harm."""
        host, branch = self.host, f"{str(self.host.version).partition('.')[0]}."
        if host.works and host.settings["nvidia_driver_version"] is None:
            return []
        others = {name: str(upstream(at)) for name, at in host.packages.items() if is_core(name, at)}
        others = {name: at for name, at in others.items() if at != host.version and at not in name}
        return [name for name, at in others.items() if at.startswith(branch) or not (host.works or host.reboot)]

    def _extras(self, version: str) -> list[str]:
        names = [str(name).strip() for name in self.host.settings["nvidia_driver_extra_packages"]]
        for name in names:
            if not _PACKAGE_NAME.fullmatch(name):
                cause = f"nvidia_driver_extra_packages has {name!r}, which is not a package's name."
                raise Refusal(Problem("inventory_value", cause, "Give names without versions."))
        return [] if self.host.source == "runfile" else [n.replace("{}", version.partition(".")[0]) for n in names]

    @property
    def _missing_extras(self) -> list[str]:
        return [name for name in self._extras(self.wanted.version) if name not in self.host.packages]

    def _from_offer(self) -> Wanted:
        host = self.host
        chosen = host.settings["nvidia_driver_kernel_module"]
        try:
            wanted = host.wanted(self.index.versions(self.layout, [chosen] if chosen else layouts.FLAVORS))
        except Refusal as refusal:
            raise Refusal(*refusal.problems, *self._why_not_offered()) from None
        if not self.index.driver(self.layout, wanted.version, wanted.flavor):
            offer = ", ".join(self.index.versions(self.layout, [wanted.flavor])) or "none"
            cause = f"Driver {wanted.version} is not on offer with the {wanted.flavor} module. These are: {offer}."
            remedy = "Set nvidia_driver_version to one of them, or choose another nvidia_driver_source."
            raise Refusal(Problem("driver_not_offered", cause, remedy), *self._why_not_offered())
        return wanted

    def _why_not_offered(self) -> Iterator[Problem]:
        offer, branch = self.host.offer or {}, self.wanted.version.partition(".")[0]
        successors = {new for name, new in offer["transitional"].items() if branch in name.split("-")}
        if successors:
            cause = f"Branch {branch} is retired: its packages are transitional, and install branch {max(successors)}."
            yield Problem("driver_transitional", cause, "Move to that branch, or choose another nvidia_driver_source.")
        if offer["complaints"]:
            cause = f"Some package sources could not be read: {offer['complaints']}\n"
            yield Problem("repository_unreadable", cause, "Check the host's network, and gpufleet_proxy.")

    @cached_property
    def fabric_manager(self) -> bool:
        """Whether Fabric Manager must be installed. One that is not from a package is left to its owner."""
        host = self.host
        found = [upstream(at) for name, at in host.packages.items() if FABRIC_MANAGER.match(name)]
        if found:
            return self.wanted.fabric_manager and self.wanted.version not in found
        return self.wanted.fabric_manager and FABRIC_DAEMON not in host.found["daemons"]

    @cached_property
    def _unbuilt(self) -> list[str]:
        host = self.host
        return [name for name in host.kernels if self.driver or (self._dkms and not host.has_module(name))]

    @cached_property
    def kernels(self) -> list[str]:
        """The kernels to build for. The next boot's is left out if it has no headers."""
        known = [self.host.kernels[0], *self.host.found["headers"], *(self.host.offer or {}).get("headers", ())]
        return [name for name in self._unbuilt if name in known]

    @property
    def unfollowed(self) -> list[str]:
        """The missing metapackages that would bring headers with each new kernel."""
        return list(missing_followers(self.host.found["packages"])) if self.driver or self._dkms else []

    @property
    def _followers(self) -> dict[str, str]:
        return dict((self.host.offer or {}).get("followers", {})) if self.unfollowed else {}

    @property
    def _lock_plugin(self) -> list[str]:
        host = self.host
        plugin = LOCK_PLUGINS.get(host.found["manager"])
        locks = host.packages or self.fabric_manager or (self.driver and host.source != "runfile")
        return [plugin] if plugin and locks and plugin not in host.found["packages"] else []

    @property
    def needs_offer(self) -> bool:
        return bool(self.driver or self.fabric_manager or self._unbuilt or self.unfollowed or self._lock_plugin)

    @property
    def swaps(self) -> bool:
        """Whether something that running jobs use would be replaced."""
        return self.host.version is not None and self.driver

    def changes(self) -> Iterator[Change]:
        host, wanted = self.host, self.wanted
        if self.driver:
            before = host.version and " ".join(filter(None, [host.version, host.flavor]))
            after = f"{wanted.version} {wanted.flavor}"
            yield Change("NVIDIA driver", f"{before}, incomplete" if before == after else before, after)
        else:
            yield from (Change(f"NVIDIA module for kernel {name}", None, wanted.version) for name in self.kernels)
        if self.fabric_manager:
            yield Change("Fabric Manager", None, wanted.version)
        yield from (Change(name, None, "installed") for name in [*self._followers, *self._lock_plugin])

    def transaction(self) -> dict[str, Any]:
        """For the package manager. Raises `Refusal` if a package is not on offer."""
        host, version = self.host, self.wanted.version
        install: dict[str, str | None] = {**dict.fromkeys(self._lock_plugin), **self._followers}
        for release in self.kernels:
            if release not in host.found["headers"]:
                install.update((host.offer or {})["headers"][release])
        if self.driver:
            # The runfile also wants `cc` and the C library's headers, which Debian's DKMS does not bring.
            compiles_tests = host.source == "runfile" and host.found["manager"] == "apt"
            install.update(dict.fromkeys(["dkms", *["gcc", "libc6-dev"] * compiles_tests]))
        if self.fabric_manager and host.nvlink5:
            install.update(dict.fromkeys(NVLINK5_TOOLS))

        builds = self.index.at(version)
        names = self._driver_packages()
        leaving = self._leaving(names)
        staying = [name for name in host.packages if self.driver and name not in leaving]
        for name in [*names, *staying]:
            if build := builds.get(name.partition(":")[0]):
                install[name] = build
        if self.driver and host.source != "runfile":
            install = {**dict.fromkeys(self.layout.any_version), **install}
        reinstall = self.damaged and host.packaged and host.version == version
        return {"version": version, "install": install, "remove": leaving, "prefer": builds, "reinstall": reinstall}

    def _driver_packages(self) -> list[str]:
        version, names = self.wanted.version, []
        if self.driver and self.host.source != "runfile":
            names = self.index.driver(self.layout, version, self.wanted.flavor)
        places = [(name,) for name in self._extras(version) if self.driver]
        for place in places + [layouts.FABRIC_MANAGER] * self.fabric_manager:
            name = self.index.pick(place, version)
            if name is None:
                what = "Fabric Manager" if place is layouts.FABRIC_MANAGER else place[0]
                offer = ", ".join(at for at in self.index.all() if self.index.pick(place, at))
                cause = f"{what} must match driver {version}, but is on offer only as: {offer or 'no version'}."
                remedy = "Choose another nvidia_driver_version or nvidia_driver_source."
                raise Refusal(Problem("package_not_offered", cause, remedy), *self._why_not_offered())
            names.append(name)
        return names

    def _leaving(self, names: list[str]) -> list[str]:
        """What has no counterpart at the new version, or belongs to the other flavour."""
        host, version = self.host, self.wanted.version
        reflavored = host.flavor not in (None, self.wanted.flavor)

        def leaves(name: str, at: str) -> bool:
            orphan = must_match(name, at) and upstream(at) != version and name.partition(":")[0] not in builds
            return orphan or (reflavored and bool(FLAVORED.search(name)))

        builds = self.index.at(version)
        affected = {name: at for name, at in host.packages.items() if self.driver or FABRIC_MANAGER.match(name)}
        return sorted(name for name, at in affected.items() if name not in names and leaves(name, at))
