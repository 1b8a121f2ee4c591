"""Rules for the CUDA toolkit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .catalogue import Entry
from .driver import reaches, settled, usual_branch
from .model import Choice, Family, Finding, Host, Request
from .spelling import Pin, numbers

_ADD = "Add its URL and checksum to gpufleet_catalogue.cuda."


def _release(request: Request, version: str) -> Entry:
    catalogue = request.catalogue
    return {**catalogue.series("cuda_series", version), **catalogue.get("cuda", version, request.host.arch)}


def _known(request: Request) -> list[str]:
    """Newest first, but a runfile with only an MD5 sum comes after all that have a better one."""
    runfiles = [row for row in request.catalogue.all("cuda") if row["arch"] == request.host.arch and "checksum" in row]
    runfiles.sort(key=lambda row: (not row["checksum"].startswith("md5:"), numbers(row["version"])), reverse=True)
    versions = [row["version"] for row in runfiles]
    if "driver" in request.parts or settled(request.host):
        return versions
    # No driver is in sight, so prefer what the one that comes later can run.
    coming = usual_branch(request)
    return sorted(versions, key=lambda version: not reaches(coming, _release(request, version).get("min_driver", "")))


def _missing(request: Request, pin: Pin) -> Finding:
    arch = request.host.arch
    if any(pin.allows(row["version"]) and row["arch"] == arch for row in request.catalogue.all("cuda")):
        return Finding("no_checksum", f"The catalogue has no checksum for the CUDA {pin.text} runfile.", _ADD)
    return Finding("unknown_version", f"The catalogue has no CUDA {pin.text} runfile for {arch}.", _ADD)


def _hardware(request: Request, version: str, release: Entry) -> Iterator[Finding]:
    lowest, highest = release["min_capability"], release["max_capability"]
    for gpu in dict.fromkeys(request.host.gpus):
        if gpu.capability is None:
            continue
        have = f"the {gpu.name} (compute capability {gpu.capability})"
        if numbers(gpu.capability) < numbers(lowest):
            yield Finding(
                "cuda_too_new", f"CUDA {version} needs compute capability {lowest} and cannot build for {have}."
            )
        elif numbers(gpu.capability) > numbers(highest) or gpu.capability in release.get("lacks", ()):
            yield Finding("cuda_too_old", f"CUDA {version} is too old to build for {have}.")


def _driver(version: str, release: Entry, driver: str) -> Iterator[Finding]:
    minimum, floor = release["min_driver"], release.get("compatible_driver")
    if reaches(driver, minimum):
        return
    if floor and reaches(driver, floor):
        cause = (
            f"CUDA {version} runs on driver {driver} only through minor-version compatibility: "
            "native code works, but its PTX does not load."
        )
        yield Finding("minor_version_compatibility", cause, f"Use driver {minimum} or newer for PTX.", fatal=False)
    else:
        lowest = min(minimum, floor or minimum, key=numbers)
        yield Finding("cuda_driver", f"CUDA {version} needs driver {lowest} or newer, not {driver}.")


def _check(request: Request, choice: Choice) -> Iterator[Finding]:
    version = choice["cuda"]
    release = _release(request, version)
    if "max_gcc" not in release:
        if version != request.host.installed.get("cuda"):
            remedy = "Add its series to gpufleet_catalogue.cuda_series."
            yield Finding("unknown_version", f"The catalogue does not say what CUDA {version} needs.", remedy)
        return
    yield from _hardware(request, version, release)
    if driver := choice.get("driver") or settled(request.host):
        yield from _driver(version, release, driver)


def _describe(request: Request, choice: Choice) -> dict[str, Any]:
    release = _release(request, choice["cuda"])
    return {
        "cuda": choice["cuda"],
        "cuda_url": release.get("url"),
        "cuda_checksum": release.get("checksum"),
        "max_gcc": release.get("max_gcc"),
    }


def _follows(request: Request, peer: Host) -> bool:
    return "checksum" in _release(request, peer.installed["cuda"])


FAMILY = Family(_known, _check, _describe, _missing, _follows)
