"""Finds the GPUs that differ from the rest of the fleet."""

from __future__ import annotations

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from .results import BANDWIDTHS, Gpu

SLOW = 0.75
"""Below this share of its model's median, a bandwidth stands out. Half the PCIe lanes give about 0.5."""


def flag(gpus: Sequence[Gpu]) -> list[Gpu]:
    drivers = Counter(gpu.driver_version for gpu in gpus if gpu.driver_version)
    usual = max(drivers, key=lambda version: (drivers[version], _numbers(version)), default=None)

    measured: defaultdict[tuple[str | None, str], list[float]] = defaultdict(list)
    for gpu in gpus:
        for field in BANDWIDTHS:
            if getattr(gpu, field):
                measured[gpu.name, field].append(getattr(gpu, field))
    # The high median, so that the faster of two GPUs is the baseline.
    medians = {key: statistics.median_high(values) for key, values in measured.items()}

    flagged = []
    for gpu in gpus:
        flags = []
        if gpu.driver_version and gpu.driver_version != usual:
            flags.append(f"driver {gpu.driver_version} where others have {usual}")
        for field, label in BANDWIDTHS.items():
            value = getattr(gpu, field)
            if value and value < SLOW * medians[gpu.name, field]:
                flags.append(f"{label} at {value / medians[gpu.name, field]:.0%} of its peers")
        flagged.append(replace(gpu, flags=tuple(flags)))
    return flagged


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
