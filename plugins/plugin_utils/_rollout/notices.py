"""Warnings about a node that gpufleet has taken out of service, so that none stays drained unnoticed."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.report import Problem
from .._core.planning import Survey


def notices(found: Survey) -> Iterator[Problem]:
    """`found` is what the collector `upgrade` returned."""
    for_upgrade = [name for name, upgrading in found["drained"].items() if upgrading]
    if found["journal"] or for_upgrade:
        where = f"It is drained from {' and '.join(for_upgrade)}." if for_upgrade else "It is not drained."
        cause = f"An upgrade of this node has not finished. {where}"
        yield Problem("upgrade_unfinished", cause, "Unless it is still running, run `gpufleet upgrade` again.")
    for name in sorted(set(found["drained"]) - set(for_upgrade)):
        remedy = "Finish its removal, or return it with the role's resume.yml."
        yield Problem("node_drained", f"gpufleet has drained this node from {name}.", remedy)
