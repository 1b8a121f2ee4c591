"""Names the processes that keep a driver from being swapped."""

from typing import Any, Iterable, Mapping

from .._core.report import Problem, Refusal


def named(processes: Iterable[Mapping[str, Any]]) -> str:
    return ", ".join(dict.fromkeys("{name} (pid {pid})".format(**process) for process in processes))


def require_idle(processes: Iterable[Mapping[str, Any]]) -> None:
    names = named(processes)
    if names:
        remedy = "Let them end and run again, or use the upgrade playbook, which drains each node first."
        raise Refusal(Problem("gpu_busy", f"The driver cannot change while these use the GPUs: {names}.", remedy))
