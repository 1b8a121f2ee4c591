"""What a run says of a host at its end, whether or not it changed anything."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.report import Problem
from .planning import Survey


def drain_notices(found: Survey) -> Iterator[Problem]:
    """So that no node is drained and forgotten. `found` is what the collector `upgrade` returned."""
    for_upgrade = [name for name, upgrading in found["drained"].items() if upgrading]
    if found["journal"] or for_upgrade:
        where = f"It is drained from {' and '.join(for_upgrade)}." if for_upgrade else "It is not drained."
        cause = f"An upgrade of this node has not finished. {where}"
        yield Problem("upgrade_unfinished", cause, "Unless it is still running, run `gpufleet upgrade` again.")
    for name in sorted(set(found["drained"]) - set(for_upgrade)):
        remedy = "Finish its removal, or return it with the role's resume.yml."
        yield Problem("node_drained", f"gpufleet has drained this node from {name}.", remedy)


def notices(survey: Survey, upgrading: bool = False) -> Iterator[Problem]:
    if survey.get("leaving"):
        return
    if "upgrade" in survey and not upgrading:
        yield from drain_notices(survey["upgrade"])
    for unit, state in survey.get("daemons", {}).items():
        if state["running"] or state["at_boot"]:
            cause = f"None of this host's groups asks for {unit}, but it is still set to run."
            remedy = f"Unless another inventory owns it, stop it when idle with `systemctl disable --now {unit}`."
            yield Problem("daemon_unwanted", cause, remedy)
