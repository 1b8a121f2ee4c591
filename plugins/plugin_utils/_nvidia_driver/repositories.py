"""The supported systems, and the repositories that each needs."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Survey
from .host import Host

ARCHITECTURES = {"x86_64": "x86_64", "aarch64": "sbsa"}
COMPONENTS = {"debian": ["contrib", "non-free", "non-free-firmware"], "ubuntu": ["restricted", "multiverse"]}
SUPPORTED = "Debian 12 and 13, Ubuntu 22.04 and newer, Enterprise Linux 7 to 10 and Amazon Linux 2023"
EPEL = "https://dl.fedoraproject.org/pub/epel"
EPEL_ARCHIVE = "https://archives.fedoraproject.org/pub/archive/epel"
CENTOS_7 = ("os", "updates", "extras")


def distribution(system: Survey) -> str:
    """NVIDIA's name for a system. Raises `Refusal` for one that is not supported."""
    name, major = system["id"], system["major"] or 0
    if system["arch"] in ARCHITECTURES:
        if name == "debian" and major in (12, 13):
            return f"debian{major}"
        if name == "ubuntu" and major >= 22:
            return f"ubuntu{system['version'].replace('.', '')}"
        if system["family"] == "el" and 7 <= major <= 10:
            return f"rhel{major}"
        if name == "amzn" and major == 2023:
            return "amzn2023"
    cause = f"The role nvidia_driver does not support {system['name']} on {system['arch']}."
    raise Refusal(Problem("unsupported_os", cause, f"It supports {SUPPORTED}, on x86-64 and Arm."))


def repositories(host: Host, driver: bool, fabric_manager: bool) -> dict[str, Any]:
    """What the `nvidia_setup` module adds to the host's own sources while it installs these parts."""
    system, add = host.system, host.settings["nvidia_driver_add_repositories"]
    base = host.settings["nvidia_driver_repository"].strip().rstrip("/")
    from_nvidia = {"nvidia": driver or fabric_manager, "runfile": fabric_manager}.get(host.source)
    url = f"{base}/{distribution(system)}/{ARCHITECTURES[system['arch']]}" if add and from_nvidia else None
    if system["family"] == "debian":
        suites = [f"{system['codename']}{pocket}" for pocket in ("", "-updates", "-security")]
        components = COMPONENTS[system["id"]] if add and (driver or fabric_manager) else []
        return {"source": host.source, "nvidia": url, "suites": suites, "components": components}

    rpm: dict[str, dict[str, Any]] = {}
    if url:
        key = "CDF6BA43" if distribution(system) == "rhel10" else "D42D0685"
        rpm["nvidia"] = {"baseurl": url, "gpgkey": f"{url}/{key}.pub"}
    if add and driver and system["family"] == "el":
        rpm["epel"] = _epel(host)
    retired = add and (system["id"], system["major"]) == ("centos", 7)
    if retired:
        vault, key = host.settings["nvidia_driver_vault"].rstrip("/"), "file:///etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7"
        rpm.update({part: {"baseurl": f"{vault}/{part}/$basearch", "gpgkey": key} for part in CENTOS_7})
    return {
        "rpm": rpm,
        "disable": ["base", "updates", "extras"] if retired else [],
        "kernel_parts": ["modules-extra"] if system["family"] == "amazon" else [],  # It has the DRM modules.
    }


def _epel(host: Host) -> dict[str, str]:
    major = host.system["major"]
    base = (host.settings["nvidia_driver_epel"] or (EPEL_ARCHIVE if major == 7 else EPEL)).rstrip("/")
    return {
        "baseurl": f"{base}/{major}/{'' if major == 7 else 'Everything/'}$basearch",
        "gpgkey": f"{base}/RPM-GPG-KEY-EPEL-{major}",
        "includepkgs": "dkms ocl-icd opencl-filesystem egl-* libvdpau vulkan-filesystem",
    }
