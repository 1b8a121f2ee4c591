"""The versions that a part may take: the inventory's, else the host's, else its peers', else the catalogue's."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from .model import Family, Finding, Host, Request
from .spelling import LABELS, SETTINGS, Pin, numbers

PER_CLUSTER = ("spark", "rapids", "xgboost")
PER_HOST = ("jdk", "driver", "cuda")


class Candidates(NamedTuple):
    tiers: list[list[str]]
    """Any version of an earlier tier wins over a later tier's, even at the cost of a warning."""
    obstacle: Finding | None = None
    """Why there are none."""


def concerned(request: Request, part: str) -> list[Host]:
    """The hosts whose pins and installed versions bind this part."""
    return request.kinds if part in PER_CLUSTER else [request.host]


def candidates(request: Request, part: str, family: Family) -> Candidates:
    if part == "spark" and request.host.foreign_spark:
        return Candidates([[request.host.foreign_spark]])
    hosts = concerned(request, part)
    pins = {host.pins[part]: host for host in reversed(hosts) if part in host.pins}
    pin = max(pins, key=lambda pin: len(numbers(pin.text)), default=None)
    if pin and not all(other.allows(pin.text) for other in pins):
        return _disagreement(part, "pinned", {pin.text: host for pin, host in pins.items()})

    installed = {host.installed[part]: host for host in reversed(hosts) if part in host.installed}
    kept = {version: host for version, host in installed.items() if not pin or pin.allows(version)}
    if len(kept) > 1:
        return _disagreement(part, "installed", kept)
    if kept:
        return Candidates([list(kept)])

    known = [version for version in family.known(request) if not pin or pin.allows(version)]
    if pin and not known:
        found = family.missing(request, pin)
        if isinstance(found, Finding):
            return Candidates([], found)
        known = [found]
    if not known:
        cause = f"No {LABELS[part]} is on offer for this host."
        return Candidates([], Finding("nothing_offered", cause, "Check its package source and architecture."))
    if part in request.near:
        known = _closest_first(part, known, request.near[part])
    common = _among_peers(request, part, family, pin) if part in PER_HOST else []
    return Candidates([*([version] for version in common), known])


def _among_peers(request: Request, part: str, family: Family, pin: Pin | None) -> list[str]:
    """What the peers have: first on the same kind of GPU, then the most common, then the newest."""
    models = {gpu.capability for gpu in request.host.gpus}
    peers = [peer for peer in request.peers if part in peer.installed and family.follows(request, peer)]
    everywhere = Counter(peer.installed[part] for peer in peers for _ in range(peer.count))
    same_gpus = [peer for peer in peers if {gpu.capability for gpu in peer.gpus} == models]
    alike = Counter(peer.installed[part] for peer in same_gpus for _ in range(peer.count))
    allowed = [version for version in everywhere if not pin or pin.allows(version)]
    return sorted(allowed, key=lambda version: (alike[version], everywhere[version], numbers(version)), reverse=True)


def _closest_first(part: str, versions: list[str], wanted: str) -> list[str]:
    """By the distance in the first number, then in the second. Among equals, the order of preference stays."""
    first, *rest = numbers(wanted)

    def distance(version: str) -> tuple[int, int]:
        major, minor, *_ = (*numbers(version), 0)
        if major == first:
            return 0, abs(minor - rest[0]) if rest else 0
        # In another driver branch the newest release is the one to have.
        return abs(major - first), minor if major > first and part != "driver" else 0

    return sorted(versions, key=distance)


def _disagreement(part: str, how: str, hosts: dict[str, Host]) -> Candidates:
    versions = ", ".join(f"{version}{hosts[version].where}" for version in sorted(hosts, key=numbers))
    cause = f"A cluster has one {LABELS[part]}, but these are {how}: {versions}."
    return Candidates([], Finding(f"{how}_differently", cause, f"Set one {SETTINGS[part]} for all of its hosts."))
