"""What the Tracker's and the Launcher's planners share."""

from __future__ import annotations

from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Context, Survey


def _cluster_file(context: Context) -> Survey:
    """A dry run has not written it."""
    found: Survey = context.predicted.get("pj2_cluster") or context.survey["pj2"]["cluster"] or {}
    return found


def is_set_up(context: Context) -> bool:
    cluster = _cluster_file(context)
    return bool(cluster.get("tracker") and cluster.get("class_path"))


def settings_on(context: Context) -> Survey:
    """What the role `pj2` has set up on this host."""
    if not is_set_up(context):
        remedy = "Run the role gpufleet.cluster.pj2 first, with pj2_tracker_host set."
        raise Refusal(Problem("pj2_missing", "PJ2 is not set up for a cluster on this host.", remedy))
    return _cluster_file(context)


def leaves(context: Context, role: str) -> bool:
    """Removing PJ2 removes its daemons too."""
    return not {role, "pj2"}.isdisjoint(context.survey["leaving"])
