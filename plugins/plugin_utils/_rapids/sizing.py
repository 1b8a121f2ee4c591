"""Executors that fit every node: one for each GPU, each with an even share of the smallest node."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...module_utils._core.report import Problem, Refusal

CORES = "spark.executor.cores"
HEAP = "spark.executor.memory"
OVERHEAD = "spark.executor.memoryOverhead"
PINNED = "spark.rapids.memory.pinnedPool.size"
TASK_CPUS = "spark.task.cpus"
TASK_SHARE = "spark.task.resource.gpu.amount"
ALSO_IN_THE_CONTAINER = ("spark.executor.pyspark.memory", "spark.memory.offHeap.size")

MOST_CORES = 16  # One GPU does not keep more tasks busy.
MOST_MIB = 96 * 1024
MOST_PINNED_MIB = 8 * 1024
LEAST_HEAP_MIB = 512
LEAST_OVERHEAD_MIB = 384
LEAST_MIB_FOR_PINNING = 4096
UNITS = {"b": 2**-20, "k": 2**-10, "m": 1, "g": 2**10, "t": 2**20}


class Node(NamedTuple):
    """What a worker has for executors."""

    cores: int
    memory_mib: int
    gpus: int


class Container(NamedTuple):
    """The largest that YARN grants. It rounds a request up to a multiple of `step_mib`."""

    cores: int
    memory_mib: int
    step_mib: int = 1024


class Executor(NamedTuple):
    cores: int
    heap_mib: int
    overhead_mib: int
    pinned_mib: int
    """Part of the overhead."""
    task_share: str
    fits: bool
    """False only where the user's own settings ask for more than a GPU's share."""


def mebibytes(name: str, value: Any) -> int:
    """A size as Spark reads it. A bare number is MiB for an executor's memory, and bytes elsewhere."""
    found = re.fullmatch(r"(\d{1,15})(?:([kmgt])b?|(b))?", str(value).strip().lower())
    if not found:
        remedy = "Give a whole number and a unit, such as 512m or 30g."
        raise Refusal(Problem("inventory_property", f"{name} is {value!r}.", remedy))
    unit = found[2] or found[3] or ("m" if name.startswith("spark.executor.") else "b")
    return int(int(found[1]) * UNITS[unit])


def _count(name: str, value: Any) -> int:
    if not re.fullmatch(r"[1-9]\d{0,5}", str(value).strip()):
        raise Refusal(Problem("inventory_property", f"{name} is {value!r}.", "Give a positive whole number."))
    return int(value)


def _share(nodes: Sequence[Node], container: Container | None) -> tuple[int, int]:
    cores = min(node.cores // node.gpus for node in nodes)
    memory = min(node.memory_mib // node.gpus for node in nodes)
    if container:
        cores, memory = min(cores, container.cores), min(memory, container.memory_mib)
        memory -= memory % container.step_mib
    return max(cores, 1), memory


def size(nodes: Sequence[Node], container: Container | None = None, given: Mapping[str, Any] | None = None) -> Executor:
    """`given` are the user's properties. They stand, and the rest is fitted around them."""
    given = {name: value for name, value in (given or {}).items() if value is not None}
    sizes = {
        name: mebibytes(name, given[name]) for name in (HEAP, OVERHEAD, PINNED, *ALSO_IN_THE_CONTAINER) if name in given
    }
    most_cores, room = _share(nodes, container)
    room -= sum(sizes.get(name, 0) for name in ALSO_IN_THE_CONTAINER)
    if room < LEAST_HEAP_MIB + LEAST_OVERHEAD_MIB:
        cause = f"The smallest worker or container leaves {max(room, 0)} MiB for each executor."
        remedy = f"Give the workers {LEAST_HEAP_MIB + LEAST_OVERHEAD_MIB} MiB or more for each GPU."
        raise Refusal(Problem("executor_too_small", cause, remedy))

    budget = min(room, MOST_MIB)
    least_overhead = sizes.get(OVERHEAD, sizes.get(PINNED, 0) + LEAST_OVERHEAD_MIB)
    even = budget - least_overhead if OVERHEAD in sizes else min(budget // 2, budget - least_overhead)
    heap = sizes.get(HEAP, max(even, LEAST_HEAP_MIB))
    overhead = sizes.get(OVERHEAD, max(min(room - heap, budget - budget // 2), least_overhead))
    pinned = sizes.get(PINNED, min(overhead // 4, MOST_PINNED_MIB) if heap + overhead >= LEAST_MIB_FOR_PINNING else 0)

    task_cpus = _count(TASK_CPUS, given.get(TASK_CPUS, 1))
    cores = _count(CORES, given.get(CORES, max(min(most_cores, MOST_CORES), task_cpus)))
    # Rounded down, since Spark runs floor(1 / share) tasks at once.
    share = 10000 // max(cores // task_cpus, 1) / 10000
    return Executor(cores, heap, overhead, pinned, f"{share:g}", cores <= most_cores and heap + overhead <= room)
