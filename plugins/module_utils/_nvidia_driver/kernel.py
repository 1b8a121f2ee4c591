"""Builds, unloads and loads the kernel module."""

import os
import re
from contextlib import suppress
from glob import escape, glob
from typing import Any, Iterable

from .._core.commands import attempt, ending, run
from .._core.report import Problem, Refusal
from .._gpu import kernels, nvidia_smi
from .._gpu.kernels import read
from . import system

_MODULES = re.compile(r"^(nvidia(?:_(?:uvm|drm|modeset|peermem|fs))?) ", re.M)
# Certificate and key with which DKMS signs modules: its own, and Ubuntu's.
_SIGNING_KEYS = (
    ("/var/lib/shim-signed/mok/MOK.der", "/var/lib/shim-signed/mok/MOK.priv"),
    ("/var/lib/dkms/mok.pub", "/var/lib/dkms/mok.key"),
)


def users(root: str, executable: "str | None") -> "list[dict[str, Any]]":
    """The `pid` and `name` of each process that computes on a GPU."""
    with suppress(Refusal):
        gpus = nvidia_smi.read(executable, 120)["gpus"]
        return [process for gpu in gpus for process in gpu["processes"] if process["compute"]]
    # Jobs outlive an upgrade that breaks nvidia-smi. Each CUDA context holds this device open.
    pids = set()
    for link in glob(os.path.join(escape(root), "proc/[0-9]*/fd/*")):
        with suppress(OSError):
            if os.readlink(link) == "/dev/nvidia-uvm":
                pids.add(int(link.split("/")[-3]))
    return [{"pid": pid, "name": read(root, f"proc/{pid}/comm").strip()} for pid in sorted(pids)]


def enrolled_key(module: Any) -> "tuple[str, str] | None":
    """The certificate and key with which DKMS signs, if the firmware trusts them."""
    text = "\n".join(read("/", path) for path in ["/etc/dkms/framework.conf", *glob("/etc/dkms/framework.conf.d/*")])
    chosen = dict(re.findall(r"""^\s*(mok_certificate|mok_signing_key)=["']?([^"'\s]+)""", text, re.M))
    pairs = [(chosen["mok_certificate"], chosen["mok_signing_key"])] if len(chosen) == 2 else _SIGNING_KEYS
    for certificate, key in pairs:
        if os.path.exists(certificate):
            return (certificate, key) if "already enrolled" in _test_key(module, certificate) else None
    return None


def _test_key(module: Any, certificate: str) -> str:
    return attempt(module, ["mokutil", "--test-key", certificate])[1]


def build(module: Any, root: str, release: str, version: str) -> None:
    """Packages build for some kernels as they are installed, and most of them ignore a failure."""

    def built() -> bool:
        if kernels.module_path(root, release) is None:  # DKMS skips this for a kernel of which it has only headers.
            attempt(module, ["depmod", release])
        found = kernels.installed_module(module, root, release)
        return found is not None and found["version"] in (version, None)

    if built():
        return
    names = [path.split("/")[-2] for path in glob(f"/var/lib/dkms/nvidia*/{version}")]
    said = [attempt(module, ["dkms", "install", "--force", f"{name}/{version}", "-k", release])[1] for name in names]
    if not built():
        logs = [read("/", path) for path in glob(f"/var/lib/dkms/nvidia*/{version}/build/make.log")]
        errors = re.findall(r"^.*\berror\b.*$", "\n".join(logs), re.M)[:5]
        why = ending("\n".join(said + errors)) or "DKMS does not have its source."
        cause = f"Driver {version} has no module for kernel {release}: {why}\n"
        raise Refusal(Problem("module_build_failed", cause, "A new kernel may need a newer nvidia_driver_version."))


def rebuild_boot_images(module: Any, root: str, releases: Iterable[str]) -> None:
    for release, path in system.boot_images(root, releases):
        debian = ["update-initramfs", "-u", "-k", release]
        argv = debian if module.get_bin_path(debian[0]) else ["dracut", "--force", path, release]
        run(module, argv, "initramfs_failed", "Check the free space in /boot. Do not reboot until this succeeds.")


def loaded(root: str) -> "list[str]":
    """The driver's modules, each before those that it uses."""
    return _MODULES.findall(read(root, "proc/modules"))


def unload(module: Any, root: str) -> bool:
    """False if something still holds the module, such as a display or a monitoring agent."""
    running = [name for name, state in system.daemons(module).items() if state["active"]]
    if running:
        attempt(module, ["systemctl", "stop", *running])
    before = loaded(root)
    if not before or attempt(module, ["rmmod", *before])[0] == 0:
        return True
    attempt(module, ["modprobe", "--all", *before])
    if running:
        attempt(module, ["systemctl", "start", *running])
    return False


def load(module: Any, extras: Iterable[str] = ()) -> None:
    remedy = "Look for NVRM lines in `dmesg`. Under Secure Boot, the module's key must be enrolled."
    run(module, ["modprobe", "--all", "nvidia", "nvidia-uvm"], "module_load_failed", remedy)
    for name in extras:
        attempt(module, ["modprobe", name])
