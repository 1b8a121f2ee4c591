"""Judge one GPU of an nvidia-smi reading."""

from typing import Any, Iterator, Mapping

from .._core.report import Problem
from .nvidia_smi import OFF_BUS

Gpu = Mapping[str, Any]

_SLOWDOWNS = ("hw_slowdown", "hw_thermal_slowdown", "hw_power_brake_slowdown")


def label(gpu: Gpu) -> str:
    return "GPU {index} ({pci_address})".format(**gpu)


def row(gpu: Gpu, smi: Mapping[str, Any]) -> "dict[str, Any]":
    """The GPU's entry in a report's `facts.gpus`. A lost GPU has no UUID, so its address stands in."""
    return {
        "uuid": gpu["uuid"] or gpu["pci_address"],
        "index": gpu["index"],
        "name": gpu["name"],
        "memory_total_mib": gpu["memory_total_mib"],
        "driver_version": smi["driver_version"],
    }


def off_bus(gpu: Gpu) -> "Problem | None":
    if gpu["uuid"] and not gpu["lost"]:
        return None
    return Problem("gpu_off_bus", f"{label(gpu)} does not answer: it has fallen off the PCI bus.", OFF_BUS)


def lasting_faults(gpu: Gpu) -> Iterator[Problem]:
    """What makes a GPU unfit for work until somebody acts."""
    name = label(gpu)
    lost = off_bus(gpu)
    if lost:
        yield lost
    if gpu["ecc_uncorrectable"]:
        cause = f"{name} has had {gpu['ecc_uncorrectable']} uncorrectable ECC errors since the driver was loaded."
        yield Problem("ecc_uncorrectable", cause, f"{_reset(gpu)} Replace it if they return.")
    if gpu["remap_failed"]:
        yield Problem("row_remap_failed", f"{name} has failed to remap a faulty memory row.", "Replace the GPU.")
    if gpu["recovery_action"]:
        cause = f"{name} asks for the recovery action {gpu['recovery_action']!r}."
        yield Problem(
            "recovery_needed", cause, _reset(gpu) if "Reset" in gpu["recovery_action"] else "Reboot the host."
        )
    if gpu["fabric_state"] not in (None, "Completed") or gpu["fabric_status"] not in (None, "Success"):
        yield Problem(
            "fabric_not_ready",
            f"{name} has not joined the NVLink fabric (state {gpu['fabric_state']}, status {gpu['fabric_status']}).",
            "Start nvidia-fabricmanager, whose version must equal the driver's.",
        )


def faults(gpu: Gpu) -> Iterator[Problem]:
    yield from lasting_faults(gpu)
    slowdowns = ", ".join(reason for reason in gpu["clock_reasons"] if reason in _SLOWDOWNS)
    if slowdowns:
        cause = f"{label(gpu)} is slowed down by its hardware ({slowdowns})."
        yield Problem("hardware_slowdown", cause, "Check the host's cooling and power supply.")


def cautions(gpu: Gpu) -> Iterator[Problem]:
    name = label(gpu)
    if gpu["remap_pending"]:
        yield Problem("row_remap_pending", f"{name} has faulty memory whose remapping is pending.", _reset(gpu))
    if gpu["pcie_width"] and gpu["pcie_max_width"] and gpu["pcie_width"] < gpu["pcie_max_width"]:
        cause = f"{name} has a PCIe link width of x{gpu['pcie_width']}, of a possible x{gpu['pcie_max_width']}."
        yield Problem("pcie_width", cause, "If its slot is wider than that, reseat the card.")


def _reset(gpu: Gpu) -> str:
    return f"Once it is idle, reset it (`nvidia-smi --gpu-reset -i {gpu['index']}`) or reboot."
