"""Rules for the JDK. Its version is a major."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .model import Choice, Family, Finding, Host, Request
from .spelling import Pin


def packaged(request: Request, host: Host) -> list[str] | None:
    """The majors that a host's OS packages, or None where the catalogue does not know the OS."""
    majors: list[str] | None = request.catalogue.get("systems", host.system).get("jdks")
    return majors


def _is_packaged(request: Request, major: str) -> bool:
    """An OS that the catalogue lacks is left to its package manager to answer."""
    majors = packaged(request, request.host)
    return majors is None or major in majors


def _known(request: Request) -> list[str]:
    majors = [entry["version"] for entry in request.catalogue.all("jdks")] + (packaged(request, request.host) or [])
    return sorted(dict.fromkeys(majors), key=lambda major: not _is_packaged(request, major))


def _missing(request: Request, pin: Pin) -> Finding:
    cause = f"The catalogue has no JDK {pin.text}. It has {', '.join(sorted(_known(request), key=int))}."
    return Finding("unknown_version", cause, "Add another to gpufleet_catalogue.jdks.")


def runs_spark(request: Request, spark: str, major: str, where: str = "") -> Iterator[Finding]:
    majors = request.catalogue.series("spark_series", spark).get("jdks")
    if majors and major not in majors:
        yield Finding("spark_jdk", f"Spark {spark} runs on JDK {' or '.join(majors)}, not on JDK {major}{where}.")


def _check(request: Request, choice: Choice) -> Iterator[Finding]:
    if "spark" in choice:
        yield from runs_spark(request, choice["spark"], choice["jdk"])


def _describe(request: Request, choice: Choice) -> dict[str, Any]:
    return {"jdk": choice["jdk"], "jdk_packaged": _is_packaged(request, choice["jdk"])}


def _follows(request: Request, peer: Host) -> bool:
    """Debian 12 and 13 share no major, and a host is better off with one that gets security updates."""
    return peer.system == request.host.system or _is_packaged(request, peer.installed["jdk"])


FAMILY = Family(_known, _check, _describe, _missing, _follows)
