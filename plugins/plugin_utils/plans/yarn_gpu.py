"""Describes an Apache Hadoop host. Its files are compared where they are edited: `module_utils/_hadoop`."""

from __future__ import annotations

from ...module_utils._hadoop.rules import no_cgroup_v1
from ...module_utils._report import Change, Refusal
from .. import yarn_node
from ..planning import Context, Needs, Plan, Settings, require_whole_removal


def needs(settings: Settings) -> Needs:
    return yarn_node.needs("yarn_gpu", settings)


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
