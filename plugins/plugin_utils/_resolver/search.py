"""Find the preferred set that breaks no rule or, failing that, the conflicts and the nearest set."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import Any

from ...module_utils._core.report import Problem
from . import cuda, driver, jdk, rapids, spark, xgboost
from .candidates import PER_CLUSTER, PER_HOST, candidates, concerned
from .model import Choice, Finding, Request
from .spelling import LABELS, SETTINGS

FAMILIES = {
    "driver": driver.FAMILY,
    "cuda": cuda.FAMILY,
    "jdk": jdk.FAMILY,
    "spark": spark.FAMILY,
    "rapids": rapids.FAMILY,
    "xgboost": xgboost.FAMILY,
}
CHEAPEST_TO_CHANGE = ("jdk", "xgboost", "cuda", "rapids", "spark", "driver")


@dataclass(frozen=True)
class Resolution:
    parts: dict[str, Any] = field(default_factory=dict)
    """The exact versions, and all that follows from them. Empty if there are conflicts."""
    warnings: list[Problem] = field(default_factory=list)
    conflicts: list[Problem] = field(default_factory=list)
    nearest: dict[str, Any] | None = None
    """Like `parts`, for the set that works with the fewest changes. None if no set does."""

    @property
    def ok(self) -> bool:
        return not self.conflicts

    def as_dict(self) -> dict[str, Any]:
        if self.ok:
            return {"ok": True, **self.parts, "warnings": [problem._asdict() for problem in self.warnings]}
        return {"ok": False, "conflicts": [problem._asdict() for problem in self.conflicts], "nearest": self.nearest}


def solve(request: Request) -> Resolution:
    choice = _choose(request)
    if choice is not None:
        warnings = [Problem(*finding[:3]) for finding in _findings(request, choice)]
        return Resolution(_describe(request, choice), warnings)
    for loosened in _compromises(request):
        choice = _choose(loosened)
        if choice is not None:
            unchanged = {part: version for part, version in choice.items() if part not in loosened.near}
            conflicts = _advised(_conflicts(request, unchanged), _advice(request, loosened, choice))
            return Resolution(conflicts=conflicts, nearest=_describe(loosened, choice))
    return Resolution(conflicts=_advised(_conflicts(request, {}), "No change of versions alone makes it work."))


def _parts(request: Request, order: Sequence[str] = PER_CLUSTER + PER_HOST) -> list[str]:
    return [part for part in order if part in request.parts]


def _choose(request: Request) -> Choice | None:
    """The cluster's parts are settled first and never revisited, so every host arrives at the same ones."""
    shared = _choose_group(request, _parts(request, PER_CLUSTER), {})
    return None if shared is None else _choose_group(request, _parts(request, PER_HOST), shared)


def _choose_group(request: Request, parts: list[str], settled: Choice) -> Choice | None:
    for tiers in product(*(candidates(request, part, FAMILIES[part]).tiers for part in parts)):
        for flawless in (True, False):
            for choice in _extend(request, list(zip(parts, tiers, strict=True)), settled, flawless):
                return choice
    return None


def _extend(request: Request, todo: list[tuple[str, list[str]]], choice: Choice, flawless: bool) -> Iterator[Choice]:
    if not todo:
        yield choice
        return
    part, versions = todo[0]
    for version in versions:
        longer = {**choice, part: version}
        if not any(flawless or finding.fatal for finding in FAMILIES[part].check(request, longer)):
            yield from _extend(request, todo[1:], longer, flawless)


def _findings(request: Request, choice: Choice) -> list[Finding]:
    return list(dict.fromkeys(item for part in choice for item in FAMILIES[part].check(request, choice)))


def _describe(request: Request, choice: Choice) -> dict[str, Any]:
    described = (FAMILIES[part].describe(request, choice) for part in _parts(request, list(FAMILIES)))
    return {key: value for keys in described for key, value in keys.items()}


def _fixed(request: Request) -> dict[str, tuple[str, bool]]:
    """Each part that is pinned or installed: its version, and whether that is what a host has."""
    fixed = {}
    for part in _parts(request, CHEAPEST_TO_CHANGE):
        hosts = concerned(request, part)
        pin = next((host.pins[part] for host in hosts if part in host.pins), None)
        present = [host.installed[part] for host in hosts if part in host.installed]
        kept = next((version for version in present if not pin or pin.allows(version)), None)
        if kept or pin:
            fixed[part] = (kept or (pin.text if pin else ""), bool(kept))
    return fixed


def _compromises(request: Request) -> Iterator[Request]:
    """The request with more and more given up: pins before installed versions, and at last RAPIDS itself."""
    fixed = _fixed(request)
    subsets = [subset for size in range(len(fixed) + 1) for subset in combinations(fixed, size)]
    subsets.sort(key=lambda subset: sum(fixed[part][1] for part in subset))
    for subset in subsets[1:]:
        yield _without(request, {part: fixed[part][0] for part in subset})
    if "rapids" in request.parts:
        for subset in subsets:
            loosened = _without(request, {part: fixed[part][0] for part in subset})
            yield replace(loosened, parts=request.parts - {"rapids", "xgboost"})


def _without(request: Request, given_up: Mapping[str, str]) -> Request:
    parts = frozenset(given_up)
    return replace(
        request,
        host=request.host.forgetting(parts),
        read_peers=lambda: [peer.forgetting(parts) for peer in request.peers],
        near=given_up,
    )


def _advice(request: Request, loosened: Request, choice: Choice) -> str:
    versions = ", ".join(f"{LABELS[part]} {choice[part]}" for part in FAMILIES if choice.get(part))
    steps = [f'set {SETTINGS[part]} to "{choice[part]}"' for part in loosened.near if part in choice]
    if loosened.parts != request.parts:
        steps.append("do without RAPIDS")
    return f"The nearest set that works is {versions}: {' and '.join(steps)}."


def _advised(findings: list[Finding], advice: str) -> list[Problem]:
    *others, last = findings
    problems = [
        Problem(item.code, item.cause, item.remedy or "Change the versions as advised below.") for item in others
    ]
    return [*problems, Problem(last.code, last.cause, f"{last.remedy} {advice}".strip())]


def _conflicts(request: Request, unchanged: Choice) -> list[Finding]:
    """What breaks when the versions that were given up are put back beside the `unchanged` rest of the nearest set."""
    options = {part: candidates(request, part, FAMILIES[part]) for part in _parts(request)}
    if obstacles := [option.obstacle for option in options.values() if option.obstacle]:
        return obstacles
    given = {**unchanged, **(_choose_group(request, _parts(request, PER_CLUSTER), {}) or {})}
    choice: dict[str, str] = {}
    for part, option in options.items():
        versions = [given[part]] if part in given else [version for tier in option.tiers for version in tier]
        choice[part] = min(versions, key=lambda version: _faults(request, part, {**choice, part: version}))
    # The cluster's rules and the host's can state one conflict twice; the first names the host.
    distinct: dict[str, Finding] = {}
    for finding in _findings(request, choice):
        if finding.fatal:
            distinct.setdefault(finding.code, finding)
    return list(distinct.values())


def _faults(request: Request, part: str, choice: Choice) -> int:
    return sum(finding.fatal for finding in FAMILIES[part].check(request, choice))
