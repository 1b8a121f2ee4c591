"""Find and run nvidia-smi, and name each way in which it fails."""

import os
import re
import shutil
from typing import Any

from .._core import deadline
from .._core.report import Problem, Refusal
from .nvidia_smi_xml import parse

ARGUMENTS = {"executable": {"type": "path"}, "timeout": {"type": "float", "default": 120}}
NO_READING: "dict[str, Any]" = {"driver_version": None, "max_cuda_version": None, "attached_gpus": None, "gpus": []}
USUAL_PLACES = (
    "/usr/bin",
    "/usr/local/bin",
    "/usr/local/nvidia/bin",
    "/opt/bin",
    "/home/kubernetes/bin/nvidia",
    "/usr/lib/wsl/lib",
)
INSTALL = "Install the driver with the nvidia_driver role (`gpufleet apply`)."
SEE_LOG = "Look for NVRM lines in `dmesg`."
OFF_BUS = "Power-cycle the host (on EC2, stop and start it). If it happens again, reseat or replace the GPU."
NO_GPU = Problem(
    "no_gpu",
    "The driver finds no GPU.",
    "Look for `RmInitAdapter failed` in `dmesg`. In a container or a batch job, ask for access to the GPUs.",
)
_LONGEST_TIMEOUT = 86400

# Code, exit status, words in the output, cause, remedy. Words decide first: few statuses belong to one failure.
_FAILURES = (
    (
        "driver_mismatch",
        18,
        "version mismatch",
        "The loaded NVIDIA kernel module and the installed libraries are of different versions.",
        "Reboot, or stop what uses the GPUs and reload the module.",
    ),
    (
        "module_not_loaded",
        9,
        "couldn't communicate with the nvidia driver|driver not loaded",
        "The NVIDIA kernel module is not loaded.",
        "Run `modprobe nvidia`. If that fails, `dmesg` says why.",
    ),
    (
        "gpu_off_bus",
        15,
        "unable to determine the device handle|gpu is lost|fallen off the bus",
        "A GPU has fallen off the PCI bus.",
        OFF_BUS,
    ),
    (NO_GPU.code, 6, "no devices were found", NO_GPU.cause, NO_GPU.remedy),
    ("nvml_missing", 12, "couldn't find libnvidia-ml", "The driver's library libnvidia-ml is missing.", INSTALL),
    (
        "gpu_permission",
        4,
        "insufficient permissions",
        "This user may not open the GPUs.",
        "Add the user to the group that owns /dev/nvidiactl, or set ansible_become.",
    ),
    ("gpu_power", 8, "power cable", "A GPU lacks power.", "Shut the host down and check the GPU's power cables."),
    ("gpu_interrupt", 10, "interrupt issue", "The kernel found an interrupt fault in a GPU.", SEE_LOG),
    ("gpu_inforom", 14, "inforom is corrupt", "A GPU's infoROM is corrupt.", "Ask its vendor to repair or replace it."),
)


def find(executable: "str | None") -> str:
    path = os.pathsep.join([*os.get_exec_path(), *USUAL_PLACES])
    found = shutil.which(executable or "nvidia-smi", path=path)
    if found:
        return found
    cause = f"{executable} is not an executable file." if executable else "nvidia-smi is not installed."
    remedy = f"{INSTALL} If it is installed in an unusual place, set gpufleet_nvidia_smi to its path."
    raise Refusal(Problem("driver_not_installed", cause, remedy))


def read(executable: "str | None", timeout: float) -> "dict[str, Any]":
    """One parsed `nvidia-smi -q -x`. Raises Refusal with one problem."""
    output = _run(executable, ["-q", "-x"], timeout)
    try:
        return parse(output)
    except ValueError as error:
        cause = f"The output of nvidia-smi cannot be read: {error}. It begins: {_excerpt(output)}."
        raise Refusal(_by_words(output) or _not_nvidias("nvidia_smi_garbage", cause)) from None


def mig_instances(executable: "str | None", timeout: float) -> "dict[str, list[str]]":
    """GPU's UUID -> the UUIDs of its MIG instances, which the XML lacks."""
    instances: dict[str, list[str]] = {}
    current: list[str] = []
    for uuid in re.findall(r"\(UUID: ([\w/-]+)\)", _run(executable, ["-L"], timeout)):
        if uuid.startswith("MIG-"):
            current.append(uuid)
        else:
            current = instances.setdefault(uuid, [])
    return instances


def _run(executable: "str | None", arguments: "list[str]", timeout: float) -> str:
    if not 0 < timeout <= _LONGEST_TIMEOUT:
        remedy = f"Give a number of seconds above 0, up to {_LONGEST_TIMEOUT}."
        raise Refusal(Problem("inventory_value", f"timeout cannot be {timeout:g}.", remedy))
    path = find(executable)
    try:
        status, stdout, stderr = deadline.run([path, *arguments], timeout)
    except deadline.Late:
        cause = f"nvidia-smi timed out: it gave no answer within {timeout:g} s, so a GPU or its driver hangs."
        raise Refusal(Problem("nvidia_smi_timeout", cause, f"{SEE_LOG} Then reboot the host.")) from None
    except deadline.Oversized:
        cause = f"The output of nvidia-smi is too large: over {deadline.OUTPUT_LIMIT_MIB} MiB."
        raise Refusal(_not_nvidias("nvidia_smi_oversized", cause)) from None
    except OSError as error:
        raise Refusal(_not_nvidias("nvidia_smi_failed", f"{path} cannot be run: {error.strerror}.")) from None
    if status != 0:
        raise Refusal(_failure(status, stderr + stdout))
    return stdout


def _failure(status: int, output: str) -> Problem:
    by_status = {number: Problem(code, cause, remedy) for code, number, _, cause, remedy in _FAILURES}
    unknown = Problem("nvidia_smi_failed", f"nvidia-smi ended with status {status}: {_excerpt(output)}.", SEE_LOG)
    return _by_words(output) or by_status.get(status, unknown)


def _by_words(output: str) -> "Problem | None":
    # Only what nvidia-smi says around its XML counts: inside, the same words are values of single fields.
    before, _, rest = output.partition("<nvidia_smi_log>")
    said = (before + rest.partition("</nvidia_smi_log>")[2]).lower()
    for code, _status, words, cause, remedy in _FAILURES:
        if re.search(words, said):
            return Problem(code, cause, remedy)
    return None


def _not_nvidias(code: str, cause: str) -> Problem:
    return Problem(code, cause, "Run `nvidia-smi -q -x` on the host, and reinstall the driver if it does the same.")


def _excerpt(output: str) -> str:
    return repr(output.strip()[:200])
