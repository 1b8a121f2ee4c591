"""Prove each idle GPU in a child process, and leave the busy ones alone."""

import time
from typing import Any, Mapping

from .._core import deadline
from .._core.report import Problem
from . import libcuda, nvidia_smi
from .health import Gpu, label, off_bus, row
from .nvidia_smi import INSTALL, SEE_LOG

_BUSY_PERCENT = 10
_IDLE_MIB = 64
_MIN_FREE_MIB = 512
_MIN_FREE_SHARE = 0.2

_OUT_OF_MEMORY, _UNAVAILABLE, _NOT_SUPPORTED = 2, 46, 801
_UVM = "Run `modprobe nvidia-uvm`, and check that this user may open /dev/nvidia-uvm and the other /dev/nvidia* files."
_REMEDIES = {
    None: INSTALL + " Debian has the library in the package libcuda1.",
    34: "This libcuda is the CUDA toolkit's stub. Take its `stubs` folder off the library path.",
    100: _UVM,
    214: "Reset the GPU or reboot, and replace the GPU if ECC errors return.",
    221: "Install the driver's libnvidia-ptxjitcompiler.",
    304: _UVM,
    802: "Start nvidia-fabricmanager, whose version must equal the driver's.",
    803: "libcuda and the loaded module differ in version. Reboot, or take a cuda-compat folder off the library path.",
    999: f"{SEE_LOG} {_UVM}",
}


def probe(
    smi: Mapping[str, Any], executable: "str | None", timeout: float
) -> "tuple[list[dict[str, Any]], list[Problem]]":
    """Return an entry per GPU of a reading, and the problems. GPUs take turns, because neighbours share PCIe links."""
    has_instances = any(gpu["mig_devices"] for gpu in smi["gpus"])
    instances = nvidia_smi.mig_instances(executable, timeout) if has_instances else {}
    rows, problems = [], [] if smi["gpus"] else [nvidia_smi.NO_GPU]
    for gpu in smi["gpus"]:
        device = next(iter(instances.get(gpu["uuid"], ())), None) if gpu["mig_enabled"] else gpu["uuid"]
        started = time.monotonic()
        outcome = _outcome(gpu, device, timeout)
        if isinstance(outcome, Problem):
            problems.append(outcome)
            outcome = {"status": "failed", "reason": outcome.cause, "correct": False}
        rows.append({**row(gpu, smi), **outcome, "seconds": round(time.monotonic() - started, 3)})
    return rows, problems


def reason_to_skip(gpu: Gpu) -> "str | None":
    users = ["{} (pid {})".format(p["name"] or "a process", p["pid"]) for p in gpu["processes"] if p["compute"]]
    used, free, total = gpu["memory_used_mib"] or 0, gpu["memory_free_mib"], gpu["memory_total_mib"] or 0
    if users:
        return "busy with " + ", ".join(users)[:200]
    # Another container's processes are not listed. A GPU that nvidia-smi has just woken shows load but holds nothing.
    if (gpu["utilization_percent"] or 0) >= _BUSY_PERCENT and used > _IDLE_MIB:
        return f"busy: {gpu['utilization_percent']}% in use"
    if free is not None and free < max(_MIN_FREE_MIB, _MIN_FREE_SHARE * total):
        return f"nearly full: {free} of {total} MiB free"
    if gpu["compute_mode"] == "Prohibited":
        return "its compute mode is Prohibited"
    return None


def _outcome(gpu: Gpu, device: "str | None", timeout: float) -> "dict[str, Any] | Problem":
    name = label(gpu)
    lost = off_bus(gpu)
    if lost:
        return lost
    reason = reason_to_skip(gpu)
    if reason or device is None:
        return _skipped(reason or "MIG is on, with no instance")
    try:
        answer = deadline.call(lambda: libcuda.exercise(device), timeout)
    except deadline.Late:
        cause = f"{name} hangs: the test kernel timed out after {timeout:g} s."
        return Problem("cuda_timeout", cause, f"{SEE_LOG} Then reboot the host.")
    except deadline.Crashed:
        return Problem("cuda_crashed", f"The process that tested {name} died.", f"{SEE_LOG} Reinstall the driver.")
    if "error" in answer:
        return _refused(gpu, answer["status"], answer["error"])
    if not answer["correct"]:
        return Problem(
            "cuda_wrong_result", f"{name} computed a wrong result.", "Take it out of service and replace it."
        )
    return {"status": "passed", "reason": "first MIG instance" if gpu["mig_enabled"] else "", **answer}


def _refused(gpu: Gpu, status: "int | None", error: str) -> "dict[str, Any] | Problem":
    if status == _OUT_OF_MEMORY:
        return _skipped(f"nearly full: {error}")
    if status == _UNAVAILABLE and (gpu["compute_mode"] or "").startswith("Exclusive"):
        return _skipped("busy: another process holds it in exclusive mode")
    if status == _NOT_SUPPORTED and gpu["virtualization_mode"] == "VGPU":
        return _skipped("its vGPU profile has no CUDA")
    remedy = _REMEDIES.get(status, f"{SEE_LOG} Then reset the GPU or reboot.")
    return Problem(
        "cuda_error" if status else "libcuda_missing", f"CUDA does not work on {label(gpu)}: {error}.", remedy
    )


def _skipped(reason: str) -> "dict[str, Any]":
    return {"status": "skipped", "reason": reason, "correct": None}
