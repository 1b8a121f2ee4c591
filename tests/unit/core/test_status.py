"""A scheduler's list against the inventory."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Problem, Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.scheduler import wait_for_nodes
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.status import Worker, compare


def test_each_worker_is_listed_by_its_inventory_name_and_judged():
    listed = {"10.0.0.1": "ready", "b.example.org": "down", "10.0.0.7": "down", "stranger": "ready", "f": "ready"}
    scheduler = {"name": "spark", "nodes": [{"name": name, "state": state} for name, state in listed.items()]}
    workers = {
        "by address": Worker(["a", "10.0.0.1"], expected=True, drained=False),
        "by short name": Worker(["b"], expected=True, drained=False),
        "unknown": Worker(["c"], expected=True, drained=False),
        "drained": Worker(["d"], expected=True, drained=True),
        "just died": Worker(["f"], expected=True, drained=False, stopped=True),
        "removed": Worker(["10.0.0.7"], expected=False, drained=False),
        "never built": Worker(["e"], expected=False, drained=False),
    }
    nodes, problems = compare(scheduler, workers)
    assert {node["name"]: node["state"] for node in nodes} == {
        "by address": "ready",
        "by short name": "down",
        "unknown": "missing",
        "drained": "draining",
        "just died": "down",
        "removed": "down",
        "stranger": "ready",
    }
    assert {host: item.code for host, item in problems.items()} == {
        "by short name": "node_down",
        "unknown": "node_missing",
        "just died": "node_down",
    }


def test_a_scheduler_whose_host_has_failed_is_not_waited_for():
    calls = []

    def read():
        calls.append(1)
        raise Refusal(Problem("scheduler_unreachable", "", ""))

    with pytest.raises(Refusal):
        wait_for_nodes(read, ["a"], {}, "", seconds=2, head_failed=True)
    assert len(calls) == 1
