"""What to build for a host's GPUs, and which of them PJ2 may use."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Problem
from ...module_utils._gpu.readiness import readiness
from .._core.planning import Context, Survey
from .._resolver.catalogue import Catalogue
from .._resolver.hardware import identify


def build_target(context: Context) -> dict[str, Any] | None:
    """The oldest GPU's `capability`, since newer ones run its PTX too. None where no bridge is to be built."""
    if not context.settings["pj2_gpu"] or context.survey["os"]["arch"] != "x86_64":
        return None
    state, catalogue = context.survey["gpus"], Catalogue(context.settings["gpufleet_catalogue"])
    seen = [identify(catalogue, gpu["pci_device_id"], gpu["name"]) for gpu in (state["smi"] or {}).get("gpus", ())]
    seen = seen or [identify(catalogue, gpu["device_id"], None) for gpu in state["pci_gpus"]]
    capabilities = [gpu.capability for gpu in seen]
    return {"capability": min(filter(None, capabilities), key=float) if seen and all(capabilities) else None}


def _obstacle(context: Context, build: Survey) -> str | None:
    state = context.survey["gpus"]
    if context.survey["os"]["arch"] != "x86_64":
        return "PJ2's bridge to CUDA works on x86-64 alone."
    if not build["tools"]:
        return "a jar of classes has neither the bridge to CUDA nor kernels. Use the source archive."
    if not build["tools"]["gpu"]:
        return "the build in use has no bridge to CUDA."
    if reboot := readiness(state).reboot:
        return f"{reboot.reason}."
    if state["problem"]:
        return str(state["problem"]["cause"])
    fault = context.survey["pj2"]["cuda_fault"]
    return f"CUDA does not start ({fault})." if fault else None


def usable(context: Context, build: Survey | None) -> tuple[list[str], list[Problem]]:
    """The UUIDs of the GPUs to offer, and a warning about those that are left out."""
    if not context.settings["pj2_gpu"] or build is None:
        return [], []
    remedy = "Mend that and run again; `gpufleet check` says more about a GPU."
    if obstacle := _obstacle(context, build):
        return [], [Problem("gpus_left_out", f"This host is a CPU node for PJ2: {obstacle}", remedy)]
    state = context.survey["gpus"]
    offered = [gpu["uuid"] for gpu in readiness(state).gpus if not gpu["mig_enabled"]]
    others = ", ".join(gpu["uuid"] for gpu in state["smi"]["gpus"] if gpu["uuid"] not in offered)
    cause = f"PJ2 is not offered GPUs that are faulty, prohibited or split by MIG: {others}."
    return offered, [Problem("gpus_left_out", cause, remedy)] if others else []
