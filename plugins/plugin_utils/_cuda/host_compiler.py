"""Which g++ a CUDA toolkit gets on a host."""

from __future__ import annotations

from typing import NamedTuple

from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Survey
from .._resolver.spelling import numbers

# Each system's default gcc, then the older ones that it packages beside it.
PACKAGED = {
    ("debian", 12): ("12", "11"),
    ("debian", 13): ("14", "13", "12"),
    ("ubuntu", 22): ("11", "10", "9"),
    ("ubuntu", 24): ("13", "12", "11", "10", "9"),
    ("ubuntu", 26): ("15", "14", "13", "12", "11"),
    ("el", 7): ("4.8",),
    ("el", 8): ("8",),
    ("el", 9): ("11",),
    ("el", 10): ("14",),
    ("amzn", 2023): ("11",),
}


class Compiler(NamedTuple):
    path: str | None
    """None for the host's default."""
    package: str | None = None
    """What to install first."""


def _accepts(limit: str | None, version: str) -> bool:
    return limit is None or numbers(version)[: len(numbers(limit))] <= numbers(limit)


def choose(survey: Survey, cuda: str, max_gcc: str | None, chosen: str | None) -> Compiler:
    """The user's choice, else the default if it is accepted, else the newest other one, installed ones first."""
    system, found = survey["os"], survey["cuda"]
    others = {path: version for path, version in found["other_gccs"].items() if version}
    if chosen:
        if chosen not in others:
            cause = f"cuda_host_compiler is {chosen}, which is not a compiler on this host."
            raise Refusal(Problem("inventory_cuda_host_compiler", cause, "Give the full path of a g++."))
        return Compiler(chosen)

    usual, *older = PACKAGED.get(("el" if system["family"] == "el" else system["id"], system["major"]), (None,))
    default = found["default_gcc"] or usual
    if default is None or _accepts(max_gcc, default):
        package = "g++" if system["family"] == "debian" else "gcc-c++"
        return Compiler(None, None if found["default_gcc"] else package)
    if installed := [path for path, version in others.items() if _accepts(max_gcc, version)]:
        return Compiler(max(installed, key=lambda path: (numbers(others[path]), path)))
    for version in filter(None, [usual, *older] if system["family"] == "debian" else []):
        if _accepts(max_gcc, version):
            return Compiler(f"/usr/bin/g++-{version}", f"g++-{version}")
    cause = f"CUDA {cuda} accepts gcc up to {max_gcc}, and {system['name']} has gcc {default} and none that old."
    remedy = "Choose a newer cuda_version, or install such a g++ and set cuda_host_compiler to its path."
    raise Refusal(Problem("cuda_no_compiler", cause, remedy))
