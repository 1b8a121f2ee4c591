"""Describes an Apache Hadoop host. Its files are compared where they are edited: `module_utils/_yarn_gpu`."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Change, Refusal
from ...module_utils._yarn_gpu.rules import no_cgroup_v1
from .._core.planning import Context, Needs, Plan, Settings, require_whole_removal
from . import node as yarn_node


def needs(settings: Settings) -> Needs:
    return yarn_node.needs("yarn_gpu", settings)


def topology(context: Context) -> dict[str, Any]:
    return yarn_node.topology(context, "yarn_gpu")


def plan(context: Context) -> Plan:
    if context.settings["yarn_gpu_state"] == "absent":
        require_whole_removal(context, "yarn_gpu", "ResourceManager", context.settings["yarn_gpu_dependent_hosts"])
    planned = yarn_node.plan(context, "yarn_gpu", context.settings["yarn_gpu_offer_gpus"])
    node = planned.values["node"]
    if node["gpus"] and not node["cgroup_v1"]:
        if not node["may_reboot"]:
            raise Refusal(no_cgroup_v1(context.host))
        planned.changes.append(Change("cgroups", "v2", "v1"))
    return planned
