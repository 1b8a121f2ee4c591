"""Versions as people type them, and as numbers."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from ...module_utils._core.report import Problem, Refusal

Numbers = tuple[int, ...]

SETTINGS = {
    "driver": "nvidia_driver_version",
    "cuda": "cuda_version",
    "jdk": "jdk_version",
    "spark": "spark_version",
    "rapids": "rapids_version",
    "xgboost": "rapids_xgboost_version",
}
"""Each part, and the inventory variable that pins it."""

LABELS = {"driver": "driver", "cuda": "CUDA", "jdk": "JDK", "spark": "Spark", "rapids": "RAPIDS", "xgboost": "XGBoost"}
_EXAMPLES = {"driver": "580.95.05", "cuda": "12.4", "jdk": "17", "spark": "4.0.4", "rapids": "26.08", "xgboost": "3.1"}
_LONGEST = 64
_DOTTED = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})*")
_TYPED = re.compile(r"[rv]?([0-9]{1,4}(?:\.[0-9]{1,4}){0,2})(?:\.[x*])?")
_VENDOR = re.compile(r"[0-9]{1,4}(?:\.[0-9]{1,4}){2}[.-][0-9A-Za-z][0-9A-Za-z.-]*")
# No release's second number comes near this, so 390.48 cannot stand for 390.480.
_SECOND_NUMBER_LIMIT = 400


@lru_cache(maxsize=2048)
def numbers(version: str) -> Numbers:
    """The leading numbers of a version, which sort as the versions do."""
    found = _DOTTED.match(version)
    return tuple(map(int, found[0].split("."))) if found else ()


def dotted(parts: Numbers) -> str:
    return ".".join(map(str, parts))


def is_vendor_build(spark: str) -> bool:
    """Whether a Spark version carries a distribution's suffix, as in 3.3.2.3.3.7190.0-91."""
    return bool(_VENDOR.fullmatch(spark))


class Pin(NamedTuple):
    """A version that the user set. It may name a series, such as 580 or 12.4."""

    text: str

    def allows(self, version: str) -> bool:
        wanted = numbers(self.text)
        return numbers(version)[: len(wanted)] == wanted


def read_pin(part: str, value: object, known: Collection[str] = ()) -> Pin | None:
    """Read what the user set for `part`. `known` versions settle what a YAML number stood for."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, (str, int, float)) or _too_long(value):
        raise _unreadable(part, f"is not a version, but a {type(value).__name__} that cannot be one")
    text = str(value).strip().strip("'\"").strip()
    if not text:
        return None
    if part == "spark" and is_vendor_build(text) and not text.endswith(".x"):
        return Pin(text)
    typed = _TYPED.fullmatch(text.lower())
    if not typed:
        raise _unreadable(part, f"is {text!r}, which is not a version")
    if part == "jdk":
        return _jdk(typed[1])
    found = _restore_zeros(part, typed[1], known) if isinstance(value, float) else numbers(typed[1])
    return Pin(_spell(part, found[:1] if part == "driver" and found[1:] == (0,) else found))


def _too_long(value: str | float) -> bool:
    return len(value) > _LONGEST if isinstance(value, str) else abs(value) > 10**_LONGEST


def _jdk(text: str) -> Pin:
    found = numbers(text)
    major, *rest = found[1:] if found[:2] == (1, 8) else found
    if any(rest):
        raise _unreadable("jdk", f"is {text}, but only a JDK's major version can be set")
    return Pin(str(major))


def _restore_zeros(part: str, text: str, known: Collection[str]) -> Numbers:
    """YAML reads 25.10 as the number 25.1. Find the one version that such a number can have been."""
    first, _, second = text.partition(".")
    padded = (int(second.ljust(width, "0")) for width in range(len(second), 4))
    possible: set[Numbers] = {(int(first), number) for number in padded if number < _SECOND_NUMBER_LIMIT}
    readings = sorted(possible) or [numbers(text)]
    matches = [reading for reading in readings if any(numbers(version)[:2] == reading for version in known)]
    if len(matches or readings) == 1:
        return (matches or readings)[0]
    options = " or ".join(map(dotted, matches or readings))
    raise Refusal(
        Problem(
            "inventory_ambiguous_version",
            f"{SETTINGS[part]} is the number {text}. A number drops its final zeros, so it may have been {options}"
            + ("." if matches else ", and the catalogue has none of them."),
            "Put the version in quotes.",
        )
    )


def _spell(part: str, found: Numbers) -> str:
    """Put back the leading zeros that NVIDIA writes, as in 580.95.05 and 26.02.2."""
    padded = {"driver": (1, 2), "rapids": (1,) if found[0] else ()}.get(part, ())
    return ".".join(f"{number:02}" if place in padded else str(number) for place, number in enumerate(found))


def _unreadable(part: str, why: str) -> Refusal:
    remedy = f'Write it as in "{_EXAMPLES[part]}", or leave it unset.'
    return Refusal(Problem("inventory_bad_version", f"{SETTINGS[part]} {why}.", remedy))
