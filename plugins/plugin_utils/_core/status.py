"""Compares what a scheduler lists with the workers that the inventory has."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...module_utils._core.report import Problem
from ...module_utils._core.scheduler import match

REMEDY = (
    "See its daemon's log. `gpufleet apply` starts a daemon that gpufleet runs. "
    "If you removed the node, mark it absent in the inventory or take it out."
)


class Worker(NamedTuple):
    aliases: Sequence[str]
    """The names and addresses that a scheduler may know it by, the most trusted first."""
    expected: bool
    drained: bool
    """gpufleet has taken it out of this scheduler, so its daemon may be stopped."""
    stopped: bool = False
    """Its daemon does not run, which a scheduler may take minutes to notice."""


@dataclass
class Findings:
    problems: dict[str, list[str]] = field(default_factory=dict)
    """The fields of a `Problem` for each worker that one scheduler lacks."""


def compare(
    scheduler: Mapping[str, Any], workers: Mapping[str, Worker]
) -> tuple[list[dict[str, Any]], dict[str, Problem]]:
    """The scheduler's nodes under their inventory names, with those that it lacks, and each worker's problem."""
    unclaimed = {node["name"]: node for node in scheduler["nodes"]}
    nodes, problems = [], {}
    for host, worker in workers.items():
        name = _name_among(worker.aliases, unclaimed)
        if name is None and not worker.expected:
            continue
        node = {**(unclaimed.pop(name) if name else {"state": "missing"}), "name": host}
        if name and worker.stopped:
            node["state"] = "down"
        if node["state"] in ("missing", "down") and worker.drained:
            node["state"] = "draining"
        elif node["state"] == "missing":
            problems[host] = Problem("node_missing", f"{host} has not registered with {scheduler['name']}.", REMEDY)
        elif node["state"] == "down" and worker.expected:
            problems[host] = Problem("node_down", f"{host} is down as a node of {scheduler['name']}.", REMEDY)
        nodes.append(node)
    return [*nodes, *unclaimed.values()], problems


def _name_among(aliases: Sequence[str], names: Collection[str]) -> str | None:
    exact = next((alias for alias in aliases if alias in names), None)
    return exact or next(filter(None, (match([alias], names) for alias in aliases)), None)
