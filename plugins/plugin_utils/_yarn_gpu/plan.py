"""Describes an Apache Hadoop host. Its files are compared where they are edited: `module_utils/_yarn_gpu`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._core.scheduler import match
from ...module_utils._yarn_gpu.rules import no_cgroup_v1
from .._core.health import living_nodes, registration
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


def cluster_needs(host: str, settings: Settings) -> Needs:
    def own(*names: str) -> dict[str, Any]:
        return {name: settings[f"yarn_gpu_{name}"] for name in names}

    hadoop = {**own("home", "conf_dir"), "yarn_user": settings["yarn_gpu_user"]}
    configuration = {**hadoop, **own("accept_nobody", "resourcemanager_unit", "nodemanager_unit")}
    configuration |= {**needs(settings)["yarn_gpu"], "offers_gpus": settings["yarn_gpu_offer_gpus"]}
    access = {**hadoop, "urls": settings["yarn_gpu_resourcemanager_urls"], "user": settings["yarn_gpu_job_user"]}
    # The role reads a certificate authority from the controller. With one, it is left to ask the ResourceManager.
    has_own_authority = settings["yarn_gpu_ca_bundle"] or settings["gpufleet_ca_bundle"]
    reads = host == settings["yarn_gpu_client_host"] and not has_own_authority
    return {
        "yarn_gpu.configuration": configuration,
        **({"yarn_gpu.nodes": {**access, "ca_cert": None}} if reads else {}),
    }


def health(context: Context) -> Plan:
    planned, found = plan(context).values, context.survey["yarn_gpu.configuration"]
    if planned["validate"] or not found or found["changes"] or found["pending"]:
        return Plan([Change("Hadoop's configuration")])
    node, listed = (
        planned["node"],
        context.peers.get(context.settings["yarn_gpu_client_host"], {}).get("yarn_gpu.nodes"),
    )
    gpus = found["gpus"] if found["gpus"] and not node["drained"] else None
    name = match(node["aliases"], living_nodes(context, listed))
    return replace(registration(context, listed, name, gpus), warnings=[Problem(**item) for item in found["warnings"]])
