"""Judge the state of a host's GPUs, and its kernel's log, against what was asked for. It does no I/O."""

import re
from typing import Any, Iterator, Mapping, NamedTuple

from .._core.report import Pending, Problem, Refusal
from . import health
from . import xids as _xids
from .health import Gpu, label
from .nvidia_smi import NO_GPU, OFF_BUS
from .readiness import readiness

State = Mapping[str, Any]

_KEPT_FOR_GUESTS = ("vfio-pci", "pci-stub", "pciback")


class Request(NamedTuple):
    """What the host should have. None accepts anything."""

    gpu_count: "int | None" = None
    gpu_model: "str | None" = None
    min_memory_mib: "int | None" = None
    driver_version: "str | None" = None


class Verdict(NamedTuple):
    problems: "list[Problem]"
    warnings: "list[Problem]"
    pending: "list[Pending]"
    gpus: "list[dict[str, Any]]"
    """The report's `facts.gpus`."""


def request(arguments: Mapping[str, Any]) -> Request:
    """Read values as people type them in YAML and INI. An empty one is unset."""

    def value(name: str, pattern: str, example: str) -> "str | None":
        text = "" if arguments[name] is None else str(arguments[name]).strip()
        match = re.fullmatch(pattern, text)
        if text and not match:
            raise Refusal(Problem("inventory_value", f"{name} cannot be {text[:80]!r}.", f"Give {example}."))
        return match.group(1) if match else None

    count = value("gpu_count", r"([0-9]{1,6})(?:\.0)?", "a whole number, such as 8")
    memory = value("min_memory_mib", r"([0-9]{1,9})(?:\.0)?(?: ?MiB)?", "a number of MiB, such as 15000")
    return Request(
        gpu_count=int(count) if count else None,
        gpu_model=value("gpu_model", r"(\w[\w .()-]{0,79})", "a model's name, such as H100"),
        min_memory_mib=int(memory) if memory else None,
        driver_version=value(
            "driver_version", r"[RrVv]?([0-9]{3,4}(?:\.[0-9]{1,4}){0,2})", "a branch or a version, such as 580.95.05"
        ),
    )


def judge(state: State, xids: "list[_xids.Xid] | None", wanted: Request) -> Verdict:
    smi, reboot = state["smi"], readiness(state).reboot
    problems = [*_count(state, wanted), *_driver(smi, wanted)] if smi else [_why_no_reading(state)]
    problems += _next_boot(state)
    warnings = list(_log_cautions(xids))
    logged = [(xid.pci_address, _logged_fault(xid)) for xid in xids or () if xid.number in _xids.FATAL]
    rows = []
    for gpu in smi["gpus"] if smi else ():
        own = [*health.faults(gpu), *_fit(gpu, wanted)]
        problems += own
        warnings += health.cautions(gpu)
        own += [fault for address, fault in logged if address == gpu["pci_address"]]
        outcome = {"status": "failed", "reason": own[0].cause} if own else {"status": "passed", "reason": "health only"}
        rows.append({**health.row(gpu, smi), **outcome})
    problems += [fault for _, fault in logged]
    if reboot and not problems:
        problems.append(Problem("reboot_pending", f"The host waits for a reboot: {reboot.reason}.", "Reboot it."))
    return Verdict(problems, warnings, [reboot] if reboot else [], rows)


def _why_no_reading(state: State) -> Problem:
    problem = Problem(**state["problem"])
    if problem.code != "module_not_loaded":
        return problem
    if state["nouveau"]:
        reason = "nouveau holds the GPUs."
        remedy = "Blacklist nouveau, in the initramfs too, and reboot. The nvidia_driver role does this."
    elif not state["pci_gpus"]:
        reason = "the PCI bus shows no NVIDIA GPU."
        remedy = f"Check that this is a GPU machine, and that its card is seated and powered. {problem.remedy}"
    elif not state["installed"]:
        reason, remedy = f"none is built for the running kernel, {state['kernel']}.", _build_for(state["kernel"])
    elif state["secure_boot"]:
        reason = "Secure Boot is on, and refuses a module that no enrolled key has signed."
        remedy = "Enrol the signing key (`mokutil --import`), install a signed module, or turn Secure Boot off."
    else:
        return problem
    return Problem(problem.code, f"The NVIDIA kernel module is not loaded: {reason}", remedy)


def _build_for(kernel: str) -> str:
    return f"Install that kernel's headers and run `dkms autoinstall -k {kernel}`, or install its prebuilt module."


def _next_boot(state: State) -> Iterator[Problem]:
    kernel, built = state["next_kernel"], state["kernels_with_module"]
    # With no module for any kernel, the driver is loaded in some other way, such as from a container.
    if built and kernel not in (None, state["kernel"], *built):
        cause = f"The next-boot kernel, {kernel}, has no NVIDIA module: after a reboot the GPUs will not work."
        yield Problem("next_kernel_no_module", cause, _build_for(kernel))


def _count(state: State, wanted: Request) -> Iterator[Problem]:
    gpus = state["smi"]["gpus"]
    on_bus = [device["address"] for device in state["pci_gpus"] if device["driver"] not in _KEPT_FOR_GUESTS]
    if len(gpus) < len(on_bus):
        missing = ", ".join(sorted(set(on_bus) - {gpu["pci_address"] for gpu in gpus}))
        yield Problem(
            "gpu_missing",
            f"The driver sees {len(gpus)} of the {len(on_bus)} NVIDIA GPUs on the PCI bus; it lacks {missing}.",
            f"`dmesg` may say why. {OFF_BUS} Bind a card that is not meant for this driver to vfio-pci or pci-stub.",
        )
    if wanted.gpu_count not in (None, len(gpus)):
        yield Problem(
            "gpu_count",
            f"The GPU count is wrong: expected {wanted.gpu_count}, found {len(gpus)}.",
            "Check the machine's type and its cards, or correct gpu_validate_gpu_count.",
        )
    elif not gpus:
        yield NO_GPU


def _driver(smi: State, wanted: Request) -> Iterator[Problem]:
    if wanted.driver_version and not _is_version(smi["driver_version"], wanted.driver_version):
        yield Problem(
            "driver_version",
            f"The driver version is wrong: expected {wanted.driver_version}, found {smi['driver_version']}.",
            "Install the expected one with `gpufleet apply`, or correct the inventory.",
        )


def _is_version(found: str, wanted: str) -> bool:
    have, want = found.split("."), wanted.split(".")
    # YAML reads 550.90 as the number 550.9.
    if len(want) == 2 and [have[0], have[1].rstrip("0")] == want:
        return True
    return list(map(int, have[: len(want)])) == list(map(int, want))


def _fit(gpu: Gpu, wanted: Request) -> Iterator[Problem]:
    remedy = "Check the machine's type and its cards, or correct gpu_validate_{}."
    if wanted.gpu_model and not _is_model(gpu["name"] or "", wanted.gpu_model):
        cause = f"{label(gpu)} is the wrong model: expected {wanted.gpu_model}, found {gpu['name']}."
        yield Problem("gpu_model", cause, remedy.format("gpu_model"))
    if wanted.min_memory_mib and (gpu["memory_total_mib"] or 0) < wanted.min_memory_mib:
        found = gpu["memory_total_mib"] or "none reported"
        cause = f"{label(gpu)} has too little memory: expected {wanted.min_memory_mib} MiB, found {found}."
        yield Problem("gpu_memory", cause, remedy.format("min_memory_mib"))


def _is_model(name: str, wanted: str) -> bool:
    """Whether `wanted` is a run of whole words of `name`, so that A10 is neither A100 nor A10G."""

    def words(text: str) -> "list[str]":
        return [word for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in ("nvidia", "tesla")]

    have = words(name)[:20]
    runs = {"".join(have[start:end]) for end in range(len(have) + 1) for start in range(end + 1)}
    return "".join(words(wanted)) in runs


def _logged_fault(xid: _xids.Xid) -> Problem:
    meaning, remedy = _xids.FATAL[xid.number]
    return Problem("xid", f"The GPU at {xid.pci_address} has logged Xid {xid.number} since boot: {meaning}.", remedy)


def _log_cautions(xids: "list[_xids.Xid] | None") -> Iterator[Problem]:
    if xids is None:
        cause = "Xid errors were not checked, because the kernel's log cannot be read."
        yield Problem("xids_unchecked", cause, "Set ansible_become, or add the user to the group systemd-journal.")
    for xid in xids or ():
        if xid.number in _xids.CONTAINED:
            cause = f"The GPU at {xid.pci_address} has logged Xid {xid.number} since boot: a contained memory error."
            yield Problem("xid_contained", cause, "Reset the GPU once it is idle, and watch for more.")
