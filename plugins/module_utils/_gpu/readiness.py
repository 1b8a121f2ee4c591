"""Whether a host waits for a reboot, and which GPUs it can offer to a scheduler."""

from typing import Any, Mapping, NamedTuple

from .._core.report import Pending
from .health import lasting_faults


class Readiness(NamedTuple):
    reboot: "Pending | None"
    gpus: "list[dict[str, Any]]"
    """Entries of nvidia-smi's reading. Empty while a reboot is pending; busy ones count, broken ones do not."""


def readiness(state: Mapping[str, Any]) -> Readiness:
    """Judge what the `gpus` collector returned. Only the host's state counts, so the answer survives a failed run."""
    reason = _reboot_reason(state)
    if reason:
        return Readiness(Pending("reboot", "the host", reason), [])
    gpus = state["smi"]["gpus"] if state["smi"] else []
    return Readiness(
        None, [gpu for gpu in gpus if gpu["compute_mode"] != "Prohibited" and not any(lasting_faults(gpu))]
    )


def _reboot_reason(state: Mapping[str, Any]) -> "str | None":
    loaded, installed = state["loaded"], state["installed"]
    if loaded and installed:
        for key in ("version", "flavor"):
            if installed[key] not in (None, loaded[key]):
                return f"the {loaded[key]} NVIDIA module is loaded, but the {installed[key]} one is installed"
    if state["problem"] and state["problem"]["code"] == "driver_mismatch":
        return "the loaded NVIDIA module is not the version of the installed libraries"
    if loaded or state["smi"] or not state["pci_gpus"]:
        return None
    if installed and state["nouveau"]:
        return "nouveau holds the GPUs, so the installed NVIDIA module cannot load"
    if not installed and state["next_kernel"] in state["kernels_with_module"]:
        return f"the NVIDIA module is built for kernel {state['next_kernel']}, but {state['kernel']} is running"
    return None
