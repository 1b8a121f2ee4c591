"""Asks for the survey of a host's GPUs, and reads it and those of the hosts that run its jobs."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.planning import Context, Needs, Settings, Survey


def gpu_needs(settings: Settings) -> Needs:
    """The same for every role, so that they can share one survey."""
    return {"gpus": {"executable": settings["gpufleet_nvidia_smi"], "root": settings["gpufleet_host_root"]}}


def gpu_surveys(context: Context, hosts: Iterable[str]) -> list[Survey]:
    """The `gpus` survey of this host, and of those of `hosts` that this run has surveyed."""
    surveys = [context.survey, *(context.peers.get(host, {}) for host in hosts)]
    return [survey["gpus"] for survey in surveys if "gpus" in survey]


def cards_of(found: Survey) -> list[tuple[str | None, str | None]]:
    """Each GPU's PCI device id and name: from a working driver, else from the bus, less those of virtual machines."""
    shown = [(gpu.get("pci_device_id"), gpu.get("name")) for gpu in (found.get("smi") or {}).get("gpus", ())]
    return shown or [(gpu["device_id"], None) for gpu in found.get("pci_gpus", ()) if gpu.get("driver") != "vfio-pci"]
