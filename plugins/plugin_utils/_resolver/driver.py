"""Rules for the NVIDIA driver, its kernel module and Fabric Manager."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .catalogue import from_default
from .model import Choice, Family, Finding, Host, Request
from .spelling import Pin, numbers

LAST_KEPLER = 470
FIRST_OPEN = 515
OPEN_BY_DEFAULT = 560
OPEN_ONLY = 615


def branch(version: str) -> int:
    return numbers(version)[0]


def reaches(version: str, minimum: str) -> bool:
    """Whether a driver is at least `minimum`. A series such as 450 is, if any of its releases can be."""
    have = numbers(version)
    return have >= numbers(minimum)[: len(have)]


def _source_limit(request: Request, host: Host) -> str | None:
    limit: str | None = request.catalogue.get("systems", host.system).get("last_branch", {}).get(host.driver_source)
    return limit


def settled(host: Host) -> str | None:
    """The driver that a host keeps, or else the one that is asked for."""
    pin, installed = host.pins.get("driver"), host.installed.get("driver")
    return pin.text if pin and not (installed and pin.allows(installed)) else installed


def ceiling(request: Request, host: Host) -> str | None:
    """The newest driver or branch that a host can end up with, where something bounds it."""
    limits = [_source_limit(request, host), *(gpu.last_branch for gpu in host.gpus)] if host.gpus else []
    return settled(host) or min(filter(None, limits), key=numbers, default=None)


def usual_branch(request: Request) -> str:
    """The branch that this host gets when nothing asks for another."""
    host, default = request.host, str(branch(request.catalogue.default("drivers")))
    limits = [default, _source_limit(request, host), *(gpu.last_branch for gpu in host.gpus)]
    return min(filter(None, limits), key=numbers)


def _known(request: Request) -> list[str]:
    if request.offered is not None:
        return from_default(list(request.offered), numbers(request.catalogue.default("drivers"))[:1])
    versions = [entry["version"] for entry in request.catalogue.all("drivers")]
    return from_default(versions, numbers(usual_branch(request)))


def _missing(request: Request, pin: Pin) -> str | Finding:
    if request.offered is not None:
        offer = ", ".join(sorted(request.offered, key=numbers)) or "none"
        return Finding("driver_not_offered", f"Driver {pin.text} is not on offer. The package source has: {offer}.")
    branches = sorted({branch(version) for version in _known(request)})
    if branch(pin.text) in branches:
        return pin.text
    cause = f"The catalogue has no driver branch {branch(pin.text)}. It has {', '.join(map(str, branches))}."
    return Finding("unknown_version", cause, "Add a newer one to gpufleet_catalogue.drivers.")


def _flavour_demands(request: Request, version: str) -> dict[str, str]:
    """Each flavour of kernel module that something insists on, and what does."""
    demands = {gpu.kernel_module: f"the {gpu.name}" for gpu in request.host.gpus if gpu.kernel_module}
    if branch(version) < FIRST_OPEN:
        demands.setdefault("proprietary", f"driver {version}")
    if branch(version) >= OPEN_ONLY:
        demands.setdefault("open", f"driver {version}")
    if request.kernel_module:
        demands.setdefault(request.kernel_module, "nvidia_driver_kernel_module")
    return demands


def _hardware(request: Request, version: str) -> Iterator[Finding]:
    host = request.host
    for gpu in dict.fromkeys(host.gpus):
        if gpu.capability is None and "driver" not in host.pins and "driver" not in host.installed:
            remedy = "Add it to gpufleet_catalogue.gpus, or set nvidia_driver_version."
            yield Finding("unknown_gpu", f"The catalogue does not know the {gpu.name}.", remedy)
        if gpu.min_driver and numbers(version) < numbers(gpu.min_driver):
            yield Finding("driver_too_old", f"The {gpu.name} needs driver {gpu.min_driver} or newer, not {version}.")
        if gpu.last_branch and branch(version) > int(gpu.last_branch):
            cause = f"Driver {version} does not support the {gpu.name}, whose last branch is {gpu.last_branch}."
            yield Finding("driver_too_new", cause)


def _check(request: Request, choice: Choice) -> Iterator[Finding]:
    version = choice["driver"]
    findings = list(_hardware(request, version))
    yield from findings
    demands = _flavour_demands(request, version)
    if len(demands) > 1 and not findings:
        cause = f"The open kernel module is needed for {demands['open']}, the proprietary for {demands['proprietary']}."
        yield Finding("kernel_module", cause)
    for section in ("rapids", "xgboost"):
        minimum = request.catalogue.get(section, choice.get(section, "")).get("min_driver")
        if minimum and request.host.gpus and not reaches(version, minimum):
            name = "RAPIDS" if section == "rapids" else "XGBoost"
            cause = f"{name} {choice[section]} needs driver {minimum} or newer, not {version}."
            yield Finding(f"{section}_driver", cause, "Set an older release.", fatal=section == "rapids")


def _describe(request: Request, choice: Choice) -> dict[str, Any]:
    version = choice["driver"]
    kept = request.installed_module if version == request.host.installed.get("driver") else None
    usual = "open" if branch(version) >= OPEN_BY_DEFAULT else "proprietary"
    return {
        "driver": version,
        "driver_branch": str(branch(version)),
        "kernel_module": next(iter(_flavour_demands(request, version)), kept or usual),
        "fabric_manager": version if any(gpu.nvswitch for gpu in request.host.gpus) else None,
    }


def _follows(request: Request, peer: Host) -> bool:
    """A peer's driver is of no use where the package source lacks it. Nor is one kept for Kepler's sake."""
    version, limit = peer.installed["driver"], _source_limit(request, request.host)
    likely = not limit or branch(version) <= int(limit)
    available = likely if request.offered is None else version in request.offered
    return available and (_held_back(request.host) or not _held_back(peer))


def _held_back(host: Host) -> bool:
    return any(gpu.last_branch and int(gpu.last_branch) <= LAST_KEPLER for gpu in host.gpus)


FAMILY = Family(_known, _check, _describe, _missing, _follows)
