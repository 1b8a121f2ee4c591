"""Judges a scheduler's list of nodes, as a head's survey has it."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Change
from ...module_utils._core.scheduler import Node
from .planning import Context, Peers, Plan


def _by_name(peers: Peers, listed: list[Any]) -> dict[str, Node]:
    return {node.name: node for node in (Node(*fields) for fields in listed) if node.state != "down"}


def living_nodes(context: Context, listed: list[Any] | None) -> dict[str, Node]:
    return context.once(_by_name, listed or [])


def registration(context: Context, listed: list[Any] | None, name: str | None, gpus: int | None) -> Plan:
    """`listed` is None if the scheduler does not answer. It must have the node `name`, unless `gpus` is None."""
    if listed is None:
        return Plan([Change("the scheduler does not answer")])
    node = living_nodes(context, listed).get(name or "")
    is_right = gpus is None or (node is not None and node.gpus == gpus)
    return Plan([] if is_right else [Change(f"the scheduler does not list the node with {gpus} GPUs")])
