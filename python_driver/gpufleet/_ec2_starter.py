"""Puts the machine that `init` was given into an EC2 starter, so that its nodes and its pins agree."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import yaml
from ansible_collections.gpufleet.cluster.plugins.plugin_utils import _resolver as resolver
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.systems import SOURCES
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.hardware import find_system

from .errors import UsageError
from .results import Problem


def customise(text: str, constraints: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The text of the starter's variables, and the constraints to resolve for it."""
    if constraints.get("gpu"):
        cause = "On EC2 the instance type decides the GPU."
        raise UsageError(Problem("gpu_on_ec2", cause, "Give --instance, such as g5.xlarge, in place of --gpu."))
    (usual,) = (node["instance_type"] for node in yaml.safe_load(text)["ec2_cluster_nodes"] if "gpu" in node["groups"])
    try:
        if constraints.get("instance"):
            with_alternatives = rf"instance_type: {re.escape(usual)}\n +alternative_types: .*"
            text = re.sub(with_alternatives, f"instance_type: {_gpu_instance(constraints['instance'])}", text)
        if constraints.get("os"):
            image = _image(constraints["os"])
            text = text.replace("spark_users: [ubuntu]", f"spark_users: [{SOURCES[image].user}]")
            text += f"\nec2_cluster_image: {image}\n"
    except resolver.Refusal as refusal:
        raise UsageError(*(Problem(*problem) for problem in refusal.problems)) from None
    return text, {**constraints, "instance": constraints.get("instance") or usual}


def _gpu_instance(typed: str) -> str:
    resolver.instance_type(typed)  # Refuses a type without GPUs.
    if "." not in typed:
        cause = f"{typed} is a family of instance types, and a starter needs one type."
        raise UsageError(Problem("instance_family", cause, "Add its size, as in g5.xlarge."))
    return typed.strip().lower()


def _image(typed: str) -> str:
    system = find_system(typed, resolver.Catalogue())["name"]
    if image := next((name for name, source in SOURCES.items() if source.system == system), None):
        return image
    remedy = f"Choose from {', '.join(SOURCES)}, or leave --os out and set ec2_cluster_image to an image's id."
    raise UsageError(Problem("unknown_image", f"gpufleet knows no EC2 image of {system}.", remedy))
