"""What must hold before anything changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ...module_utils._core.report import Problem, Refusal
from .host import Host
from .work import Work

# For the installed files, the downloads, the module's build or the unpacked runfile, and a new initramfs.
SPACE_MIB = {"/usr/lib": 1200, "/var/cache": 600, "/var/lib/dkms": 1200, "/boot": 60}
REMOVE_FIRST = "Run once with nvidia_driver_state=absent, or set nvidia_driver_source to what the host has."


def require_gpu(host: Host) -> None:
    free = [gpu for gpu in host.gpus["pci_gpus"] if gpu["driver"] != "vfio-pci"]
    if host.live and not free and not host.works:
        cause = "Every NVIDIA GPU is set aside for virtual machines." if host.gpus["pci_gpus"] else None
        remedy = "Take the host out of the GPU hosts. To install for a GPU that comes later, set gpufleet_image_build."
        raise Refusal(Problem("no_gpu", cause or "This host has no NVIDIA GPU on its PCI bus.", remedy))


def require_one_source(host: Host, installs: bool) -> None:
    """A driver that suits is kept wherever it came from, unless both a version and another source are set."""
    insists = host.settings["nvidia_driver_version"] is not None and host.source != "nvidia"
    if not installs and not insists:
        return
    if host.source == "runfile" and host.packaged:
        cause = f"Driver {host.version} is installed from packages, whose files the runfile would overwrite."
        raise Refusal(Problem("mixed_sources", cause, REMOVE_FIRST))
    if host.source != "runfile" and host.found["runfile"]:
        cause = f"Driver {host.version} is installed from the runfile, whose files packages would overwrite."
        raise Refusal(Problem("mixed_sources", cause, REMOVE_FIRST))


def obstacles(work: Work) -> Iterator[Problem]:
    """These need the answer of the step `inspect`."""
    host, offer = work.host, work.host.offer or {}
    for release in work.kernels:
        if release not in host.found["headers"] and release not in offer["headers"]:
            yield _no_headers(host, release)
    if work.kernels and host.live and host.gpus["secure_boot"] and not offer["key_enrolled"]:
        yield Problem(
            "secure_boot",
            "Secure Boot is on, and the key with which DKMS signs modules is not enrolled, so none would load.",
            "Turn Secure Boot off. Or install dkms and mokutil, and enrol DKMS's key with `mokutil --import`.",
        )
    if work.driver:
        yield from _full_disks(offer["disks"])


def _no_headers(host: Host, release: str) -> Problem:
    complaints = (host.offer or {})["complaints"]
    cause = f"No headers are installed or on offer for kernel {release}. {complaints}".strip()
    if host.kernels[1:]:
        return Problem("no_headers", cause, f"Reboot into {host.kernels[1]} first, or set nvidia_driver_kernel to it.")
    return Problem("no_headers", cause, "Update the kernel and reboot, or set nvidia_driver_kernel to another one.")


def _full_disks(disks: dict[str, dict[str, int]]) -> Iterator[Problem]:
    needed: Counter[int] = Counter()
    for path, disk in disks.items():
        needed[disk["device"]] += SPACE_MIB[path]
    for device, mib in needed.items():
        paths = [path for path, disk in disks.items() if disk["device"] == device]
        if (free := disks[paths[0]]["free_mib"]) < mib:
            cause = f"The file system of {', '.join(paths)} has {free} MiB free, and the driver needs {mib} MiB there."
            yield Problem("disk_full", cause, "Free some space there.")


def cautions(work: Work) -> Iterator[Problem]:
    """What is amiss with a driver that is left as it is."""
    host = work.host
    for release in host.kernels[1:]:
        if not host.has_module(release):
            cause = f"Kernel {release}, which boots next, has no NVIDIA module, and none can be built for it."
            yield Problem("next_kernel_no_module", cause, "Install its headers or its prebuilt module before a reboot.")
    for name in work.unfollowed:
        cause = f"{name} cannot be installed without a new kernel, so new kernels will come without headers."
        yield Problem("headers_not_followed", cause, "Run again after the next update of the kernel.")
    if host.packaged and host.found["runfile"]:
        yield Problem("mixed_sources", "The driver is installed from both packages and the runfile.", REMOVE_FIRST)
    if host.live and "nvidia-persistenced" not in host.found["daemons"]:
        yield Problem("no_persistence_daemon", "nvidia-persistenced is not installed.", "Install its package.")
