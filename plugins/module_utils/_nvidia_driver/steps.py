"""The steps of the `nvidia_setup` module. Each returns its changes, and its own return values."""

import fcntl
import os
import shutil
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Iterator

from .._core.commands import attempt
from .._core.files import Step
from .._core.packaging import dpkg
from .._core.packaging.busy import wait_until_free
from .._core.report import Change, Refusal
from .._core.systemd import Systemd
from .._gpu import kernels
from . import installed, kernel, locks, runfile, system
from .apt import Apt
from .busy import require_idle
from .dnf import Dnf, Yum
from .manager import Manager, wrong_versions

MANAGERS = {"apt": Apt, "dnf": Dnf, "yum": Yum}
LOCK = "/run/gpufleet-nvidia.lock"


class Setup:
    def __init__(self, module: Any) -> None:
        self._module = module
        self._asked = module.params["request"]
        self._root: str = self._asked["root"]
        self._manager: str = self._asked["manager"]
        self.changes: list[Change] = []
        self.values: dict[str, Any] = {}

    def run(self, step: str) -> None:
        """A step outlives a controller that dies, so one that changes the host waits for any other."""
        with ExitStack() as stack:
            if step not in ("inspect", "download"):
                fcntl.flock(stack.enter_context(open(os.open(LOCK, os.O_CREAT, 0o600))), fcntl.LOCK_EX)
                runfile.remove_leftovers()
            getattr(self, step)()

    def _prepare_database(self) -> None:
        wait_until_free(self._module.params["lock_seconds"])
        dpkg.configure_pending(self._module)

    @contextmanager
    def _packages(self) -> Iterator[Manager]:
        with tempfile.TemporaryDirectory(prefix="gpufleet-nvidia-") as folder:
            os.chmod(folder, 0o755)  # apt downloads as a user of its own.
            manager = MANAGERS[self._manager](self._module, folder, self._asked["repositories"])
            if self._module.params["step"] != "remove":
                manager.refresh()
            yield manager

    def _users(self) -> "list[dict[str, Any]]":
        return kernel.users(self._root, self._asked["nvidia_smi"]) if self._asked["live"] else []

    def _apply(self, steps: "list[Step | None] | list[Step]") -> None:
        for step in filter(None, steps):
            step.apply()
            self.changes.append(step.change)

    def inspect(self) -> None:
        """What is too slow to survey in every run."""
        with self._packages() as manager:
            offer = dict(manager.offer(self._asked["kernels"]), complaints=manager.complaints)
        disks = {path: _disk(path) for path in self._asked["paths"]}
        self.values["offer"] = dict(offer, disks=disks, key_enrolled=bool(kernel.enrolled_key(self._module)))

    def download(self) -> None:
        wait_until_free(self._module.params["lock_seconds"])
        with self._packages() as manager:
            transaction = manager.checked(self._asked["transaction"])
            if transaction["install"]:
                manager.download(transaction)

    def install(self) -> None:
        asked, module = self._asked, self._module
        self._prepare_database()
        with ExitStack() as stack:
            manager = stack.enter_context(self._packages())
            transaction = manager.checked(asked["transaction"])
            if transaction["install"]:
                manager.download(transaction)
            # Downloads take minutes, in which a job may have started.
            if asked["swaps"]:
                require_idle(self._users())
            if transaction["install"] or transaction["remove"]:
                self._commit(manager, transaction)
            if module.params["runfile"]:
                installer = stack.enter_context(runfile.unpacked(module, module.params["runfile"]))
                if asked["live"]:
                    require_idle(self._users())
                    kernel.unload(module, self._root)
                runfile.install(module, installer, asked["kernels"][0], asked["flavor"], kernel.enrolled_key(module))
        for release in asked["kernels"]:
            kernel.build(module, self._root, release, transaction["version"])

    def _commit(self, manager: Manager, transaction: "dict[str, Any]") -> None:
        before = installed.packages(self._module, self._manager)
        try:
            manager.commit(transaction)
        finally:  # What a failed transaction leaves must not be free to move either.
            after = installed.packages(self._module, self._manager)
            self._apply(list(locks.steps(self._module, self._manager, after)))
        arrived = {name: item["version"] for name, item in after.items() if item["version"] != _version(before, name)}
        self.changes += [Change(name, _version(before, name), version) for name, version in sorted(arrived.items())]
        self.changes += [Change(name, _version(before, name), None) for name in sorted(set(before) - set(after))]
        problems = wrong_versions(arrived, transaction["version"])
        if problems:
            raise Refusal(*problems)

    def configure(self) -> None:
        module = self._module
        packages = installed.packages(module, self._manager)
        if any(locks.steps(module, self._manager, packages)):
            self._prepare_database()
        if self._asked["spent_download"]:
            with suppress(FileNotFoundError):
                os.unlink(self._asked["spent_download"])
        self._apply(system.file_steps(module, self._manager, packages, system.daemons(module)))
        if any(change.what == system.PERSISTENCED_UNIT for change in self.changes):
            Systemd(module).run("daemon-reload")
        stale = system.stale_boot_images(self._root, self._asked["kernels"])
        kernel.rebuild_boot_images(module, self._root, stale)
        self.changes += [Change(f"initramfs of {release}", "stale", "rebuilt") for release in stale]
        if self._asked["live"] and "nvlsm" in packages:
            attempt(module, ["modprobe", system.NVLINK_MODULE])
        self._run_daemons(start=self._asked["live"] and self._activate())

    def _activate(self) -> bool:
        """Load the installed module if that can be done without a reboot."""
        module, root = self._module, self._root
        wanted, found = kernels.installed_module(module, root, kernels.running(root)), kernels.loaded_module(root)
        if found and all(wanted is None or wanted[key] in (None, found[key]) for key in found):
            return bool(found["version"] == self._asked["version"])
        if wanted is None or wanted["version"] not in (None, self._asked["version"]):
            return False
        earlier = kernel.loaded(root)
        self.values["users"] = self._users() if found else []
        if found and (self.values["users"] or not kernel.unload(module, root)):
            return False
        if "\nnouveau " in "\n" + kernels.read(root, "proc/modules") and attempt(module, ["rmmod", "nouveau"])[0]:
            return False
        kernel.load(module, earlier)
        self.changes.append(Change("loaded NVIDIA module", (found or {}).get("version"), self._asked["version"]))
        return True

    def _run_daemons(self, start: bool) -> None:
        systemd = Systemd(self._module)
        for name, state in system.daemons(self._module).items():
            if name not in self._asked["daemons"] or state["at_boot"].startswith("masked"):
                continue
            if state["at_boot"] == "disabled":
                systemd.run("enable", name)
                self.changes.append(Change(f"{name} at boot", "disabled", "enabled"))
            if start and not state["active"]:
                attempt(self._module, ["systemctl", "reset-failed", name])
                systemd.run("start", name)
                self.changes.append(Change(name, "stopped", "running"))

    def remove(self) -> None:
        asked, module = self._asked, self._module
        if asked["transaction"]["remove"]:
            self._prepare_database()
        with self._packages() as manager:
            transaction = manager.checked(asked["transaction"])
            if transaction["remove"] or asked["uninstall"]:
                require_idle(self._users())
                for name in system.daemons(module):
                    attempt(module, ["systemctl", "disable", "--now", name])
                if asked["live"]:
                    kernel.unload(module, self._root)
            if transaction["remove"]:
                self._commit(manager, transaction)
        if asked["uninstall"]:
            runfile.uninstall(module)
            self.changes.append(Change("NVIDIA driver", asked["version"], None))
        self._apply(system.removal_steps(module, self._manager))
        attempt(module, ["systemctl", "daemon-reload"])
        kernel.rebuild_boot_images(module, self._root, asked["kernels"])


def _version(packages: "dict[str, dict[str, Any]]", name: str) -> "str | None":
    return packages.get(name, {}).get("version")


def _disk(path: str) -> "dict[str, int]":
    """The file system on which `path` is, or would be."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return {"device": os.stat(path).st_dev, "free_mib": shutil.disk_usage(path).free >> 20}
