"""Describes a Cloudera host. The cluster's plan is made where Cloudera Manager is read: `module_utils/_cdp_gpu`."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Change
from .._core.planning import Context, Needs, Plan, Settings
from .._yarn_gpu import node as yarn_node


def needs(settings: Settings) -> Needs:
    return yarn_node.needs("cdp_gpu", settings)


def topology(context: Context) -> dict[str, Any]:
    has_nodemanager = context.settings["cdp_gpu_host_type"] != "edge"
    return {**yarn_node.topology(context, "cdp_gpu"), "has_nodemanager": has_nodemanager}


def plan(context: Context) -> Plan:
    kind = context.settings["cdp_gpu_host_type"]
    planned = yarn_node.plan(context, "cdp_gpu", offers_gpus=kind == "gpu")
    planned.values["has_nodemanager"] = kind != "edge"
    return planned


def health(context: Context) -> Plan:
    return Plan([Change("the configuration, which only Cloudera Manager knows")])
