"""The step that plans the cluster, in a real playbook, from the synthetic surveys of many hosts."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import REPO, Row, ansible, seconds, write_play

# isort: split
from support.built_clusters import GROUPS

SIZES = (1000, 2000)
CPU_SECONDS, MIB = 10, 500


def _measure(target: str, size: int, folder: Path) -> list[float]:
    head, worker = GROUPS[target]
    workers = {f"n{number}": {"ansible_host": f"n{number}.example.test"} for number in range(1, size)}
    groups = {name: {"hosts": {"head": None}} for name in head} | {name: {"hosts": workers} for name in worker}
    inventory, figures = folder / "hosts.json", folder / "figures.json"
    inventory.write_text(json.dumps({"all": {"children": groups, "vars": {"figures": str(figures)}}}))
    tasks = [{"synthetic_surveys": {"target": target}}, {"timed_plan": {"targets": ["all"]}}]
    settings = [f"ANSIBLE_ACTION_PLUGINS={REPO}/benchmarks/action_plugins", f"PYTHONPATH={REPO}/tests"]
    seconds(["env", *settings, *ansible(inventory, write_play(inventory, run_once=True, tasks=tasks))])
    cpu, mib, unchanged = json.loads(figures.read_text())
    assert unchanged == size, "Only a host that is found unchanged has been through every check."
    return [cpu, mib]


def planning() -> Iterator[Row]:
    for target in GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            (cpu, mib), (more_cpu, more_mib) = (_measure(target, size, Path(folder)) for size in SIZES)
        yield Row(f"Planning {SIZES[0]} hosts of {target}, CPU time", cpu, "s", CPU_SECONDS)
        yield Row(f"Planning {SIZES[0]} hosts of {target}, memory", mib, "MiB", MIB)
        yield Row(f"From {SIZES[0]} to {SIZES[1]} hosts of {target}, CPU time", more_cpu / cpu, "times", 2)
        yield Row(f"From {SIZES[0]} to {SIZES[1]} hosts of {target}, memory", more_mib / mib, "times", 2)
