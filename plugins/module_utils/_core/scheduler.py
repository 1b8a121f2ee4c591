"""A scheduler's nodes and jobs in one common form, and waiting for nodes to register."""

from typing import Any, Callable, Iterable, Mapping, NamedTuple, Sequence

from .report import Problem, Refusal
from .waiting import attempts


class Node(NamedTuple):
    name: str
    state: str
    """`ready`, `draining` or `down`."""
    cores: int
    cores_used: int
    gpus: int = 0
    gpus_used: int = 0

    @property
    def idle(self) -> bool:
        return self.state == "ready" and not self.cores_used and not self.gpus_used


class Job(NamedTuple):
    id: str
    name: str
    user: str
    state: str
    """`running`, `waiting` or `held`."""


class Reading(NamedTuple):
    name: str
    nodes: "list[Node]"
    jobs: "list[Job]"

    def as_fact(self) -> "dict[str, Any]":
        return {
            "name": self.name,
            "nodes": [dict(node._asdict()) for node in self.nodes],
            "jobs": [dict(job._asdict()) for job in self.jobs],
        }


class NodesLacking(Refusal):
    """The scheduler answers, but some nodes are missing or offer the wrong number of GPUs."""

    def __init__(self, reading: Reading, problems: Mapping[str, Problem]) -> None:
        super().__init__(*problems.values())
        self.reading = reading
        self.by_node = {name: [dict(problem._asdict())] for name, problem in problems.items()}
        """The problems in the format of the `refuse` action, which fails each node separately."""


def wait_for(read: Callable[[], Reading], seconds: float, retried: "type[Refusal]" = Refusal) -> Reading:
    """Retry `read` while it raises `retried`. After `seconds`, raise its last refusal."""
    for _ in attempts(seconds, 0.5):
        try:
            return read()
        except retried as refusal:
            last = refusal
    raise last


def shortfalls(reading: Reading, expected: Iterable[str], gpus: Mapping[str, int], remedy: str) -> "dict[str, Problem]":
    """The problem of each `expected` node that is down or missing, or that offers another number than `gpus`."""
    found = {node.name: node for node in reading.nodes if node.state != "down"}
    problems = {}
    for name in expected:
        if name not in found:
            problems[name] = Problem("node_missing", f"{name} has not registered with {reading.name}.", remedy)
        elif name in gpus and found[name].gpus != gpus[name]:
            cause = f"{name} offers {found[name].gpus} GPUs to {reading.name}, not {gpus[name]}."
            problems[name] = Problem("node_gpu_count", cause, remedy)
    return problems


def wait_for_nodes(
    read: Callable[[], Reading],
    expected: Iterable[str],
    gpus: Mapping[str, int],
    remedy: str,
    seconds: float,
    head_failed: bool = False,
) -> Reading:
    """Wait until there are no `shortfalls`. With `head_failed`, an unreachable scheduler is not retried."""

    def complete() -> Reading:
        reading = read()
        problems = shortfalls(reading, expected, gpus, remedy)
        if problems:
            raise NodesLacking(reading, problems)
        return reading

    return wait_for(complete, seconds, NodesLacking if head_failed else Refusal)


def match(aliases: Sequence[str], known: Iterable[str]) -> "str | None":
    """The name in `known` of the host that has `aliases`, of which the first is the most trusted.

    If that one has no domain, it also matches the only host that has it in some domain.
    """
    by_name = {name.lower(): name for name in known}
    wanted = [alias.lower().strip().rstrip(".") for alias in aliases]
    exact = [alias for alias in wanted if alias in by_name]
    if exact:
        return by_name[exact[0]]
    in_a_domain = [name for name in by_name if name.startswith(f"{wanted[0]}.") and "." not in wanted[0]]
    return by_name[in_a_domain[0]] if len(in_a_domain) == 1 else None
