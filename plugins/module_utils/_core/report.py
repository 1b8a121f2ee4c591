"""The versioned data that every result carries under the key `gpufleet`.

The driver reads nothing else: task names and messages are for people and may change freely.
"""

import copy
import os
from contextlib import contextmanager
from typing import Any, Iterable, Iterator, NamedTuple

FORMAT = 1
MASKED = {"masked": {"type": "list", "elements": "str", "no_log": True}}
"""The option of a module that may be given URLs. The action plugin puts their logins in it."""


class Problem(NamedTuple):
    """Something that is wrong: a stable `code` for programs, a `cause` and a `remedy` for people."""

    code: str
    cause: str
    remedy: str


class Change(NamedTuple):
    """Something that differs from the wanted state. `None` stands for "not there"."""

    what: str
    before: "str | None" = None
    after: "str | None" = None


class Pending(NamedTuple):
    """A `reboot` or `restart` that waits for consent."""

    action: str
    what: str
    reason: str


class Refusal(Exception):
    """Stops a planner or a module with problems in place of a traceback."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(describe(problems))
        self.problems = problems


def describe(problems: Iterable[Problem]) -> str:
    return "\n".join(f"{problem.cause} {problem.remedy}" for problem in problems)


def result(
    changes: Iterable[Change] = (),
    pending: Iterable[Pending] = (),
    problems: Iterable[Problem] = (),
    warnings: Iterable[Problem] = (),
    notes: Iterable[str] = (),
    **facts: Any,
) -> "dict[str, Any]":
    """Build a task's result. It is changed if there are changes, and failed if there are problems.

    `notes` are lines for the user at the end of a run. docs/architecture.md lists the `facts`.
    """
    changes, problems, notes = list(changes), list(problems), list(notes)
    report = {
        "format": FORMAT,
        "changes": [dict(item._asdict()) for item in changes],
        "pending": [dict(item._asdict()) for item in pending],
        "problems": [dict(item._asdict()) for item in problems],
        "warnings": [dict(item._asdict()) for item in warnings],
        "notes": notes,
        "facts": facts,
    }
    outcome: dict[str, Any] = {"gpufleet": report, "changed": bool(changes)}
    if problems:
        outcome.update(failed=True, msg=describe(problems))
    return outcome


def cautions(outcome: "dict[str, Any]") -> "list[str]":
    """What a user of plain Ansible must see even though the task passed."""
    report = outcome["gpufleet"]
    return [describe([Problem(**item)]) for item in report["warnings"]] + [
        "A {action} of {what} is pending: {reason}".format(**item) for item in report["pending"]
    ]


def finish(module: Any, outcome: "dict[str, Any]", **fields: Any) -> None:
    """End a module with `outcome` (from `result`) and its own return values."""
    for caution in cautions(outcome):
        module.warn(caution)
    leave = module.fail_json if outcome.get("failed") else module.exit_json
    leave(**dict(outcome, **fields))


def in_check_mode(module: Any, **params: Any) -> Any:
    """A copy of `module` with which a collector can ask another module's logic what it would change."""
    copied = copy.copy(module)
    copied.check_mode, copied.params = True, params
    return copied


@contextmanager
def reporting(module: Any) -> Iterator[None]:
    """Surrounds a module's body: turns a `Refusal` into a failed result, and makes file modes predictable."""
    os.umask(0o022)  # sudo's may be stricter, and daemons must be able to enter the folders that we make.
    try:
        yield
    except Refusal as refusal:
        finish(module, result(problems=refusal.problems))
