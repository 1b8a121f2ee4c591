"""The library's exceptions. A failure on a host is reported in the `Result`, not raised."""

from __future__ import annotations

from .results import Problem, Result


class GpufleetError(Exception):
    """The base of gpufleet's exceptions. `problems` say what is wrong and what to do about it."""

    exit_code = 1

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(f"{problem.cause} {problem.remedy}".strip() for problem in self.problems)


class UsageError(GpufleetError):
    """The request cannot be carried out as given, and nothing was run."""

    exit_code = 2


class InventoryError(UsageError):
    """The inventory cannot be read, misspells one of our names, or selects no host."""


class MissingExtra(UsageError):
    """The run needs `gpufleet[aws]` or `gpufleet[kubernetes]`."""


class Cancelled(GpufleetError):
    """The run was ended early. `result` holds what had happened until then."""

    exit_code = 130
    result: Result


class TimedOut(Cancelled):
    """The run was ended by its `timeout`."""

    exit_code = 1
