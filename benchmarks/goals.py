"""Measures every speed goal: `python benchmarks/goals.py [PART...]`. Exits 1 if one is missed.

It needs what `scripts/test` sets up. docs/benchmarks.md gives the method.
"""

from __future__ import annotations

import argparse
import sys

import embedding
import installs
import planning
import reruns
import scale

PARTS = {
    "start-up": embedding.start_up,
    "cancelling": embedding.cancelling,
    "planning": planning.planning,
    "installed": reruns.installed,
    "larger-spark": reruns.larger_spark,
    "yarn": reruns.yarn,
    "cloudera": reruns.cloudera,
    "kubernetes": reruns.kubernetes,
    "overlap": installs.overlap,
    "one-more": installs.one_more,
    "scale": scale.scale,
}


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure all speed goals, or those of the parts named.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    names = parser.parse_args().parts or list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part {', '.join(unknown)}.")
    missed = 0
    for row in (row for name in names for row in PARTS[name]()):
        print(row, flush=True)
        missed += row.missed
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
