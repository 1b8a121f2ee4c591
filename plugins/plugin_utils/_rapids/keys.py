"""Properties that older instructions still give, and properties that must not be on a command line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...module_utils._core.report import Problem
from .._resolver.spelling import numbers

GONE = {
    "spark.rapids.memory.gpu.pooling.enabled": ("25.04", "Use spark.rapids.memory.gpu.pool, where NONE turns it off."),
    "spark.rapids.shuffle.transport.enabled": ("22.10", "Use spark.rapids.shuffle.mode."),
}
"""Each key, the first release that ignores it, and what to do."""

SECRET = re.compile(r"secret|password|account\.key|(token|[._-]key|key_id)$", re.IGNORECASE)


def outdated(names: Iterable[str], release: str) -> Iterator[Problem]:
    for name in names:
        if name in GONE and numbers(release) >= numbers(GONE[name][0]):
            yield Problem("property_removed", f"{name} has no effect in RAPIDS {release}.", GONE[name][1])


def unfit_for_commands(names: Iterable[str]) -> Iterator[Problem]:
    for name in names:
        if not re.fullmatch(r"spark\.[^\s=]+", name):
            cause = f"rapids_properties has the key {name!r}, which Spark would ignore."
            yield Problem("inventory_property", cause, "Write each property's whole name, starting with `spark.`.")
        elif SECRET.search(name):
            cause = f"rapids_properties sets {name}, and every user can read these properties."
            remedy = "Use rapids_s3_access_key and rapids_s3_secret_key, or Spark's own configuration."
            yield Problem("inventory_secret_property", cause, remedy)
