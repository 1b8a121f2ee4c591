"""Aggregates the messages of a run into its `Result`. It keeps findings, never events, so its memory stays flat."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from . import _outliers, errors
from .events import Event, Progress, Started, StepFinished, StepStarted
from .results import Change, FrozenDict, Gpu, HostResult, Job, Node, Pending, Problem, Proof, Result, Scheduler

REPORT_FORMAT = 1
TASK_FAILED = "task_failed"
_REMEDIES = {
    TASK_FAILED: "Correct this and run the command again: finished steps are not repeated.",
    "unreachable": "Check that the host is up, and that `ssh` reaches it with the inventory's address, user and key "
    "without a question. Its host key must be in known_hosts.",
}

T = TypeVar("T")
Message = Mapping[str, Any]


def _build(kind: type[T], data: Mapping[str, Any], **extra: Any) -> T:
    """A dataclass from a part of a report, which may have fields that this driver does not know."""
    known = {item.name for item in fields(kind)}  # type: ignore[arg-type]
    values = {key: tuple(value) if isinstance(value, list) else value for key, value in data.items() if key in known}
    return kind(**{**values, **extra})


def _add(found: dict[T, None], items: Iterable[T]) -> None:
    """Dictionaries serve as sets that keep their order."""
    found.update(dict.fromkeys(items))


@dataclass
class _Host:
    changed: bool = False
    changes: dict[Change, None] = field(default_factory=dict)
    pending: dict[Pending, None] = field(default_factory=dict)
    warnings: dict[Problem, None] = field(default_factory=dict)
    failures: list[tuple[Problem, ...]] = field(default_factory=list)
    """The problems of each failed step."""
    versions: dict[str, str] = field(default_factory=dict)
    gpus: dict[str, dict[str, Any]] = field(default_factory=dict)

    def drop_rescued(self, rescued: int) -> None:
        """Drop failures that a `rescue` block handled, unless they alone explain why the host failed later."""
        later = self.failures[rescued:]
        if not later or any(problem.code != TASK_FAILED for failure in later for problem in failure):
            self.failures = later

    def freeze(self, name: str, gpus: Iterable[Gpu]) -> HostResult:
        problems = dict.fromkeys(problem for failure in self.failures for problem in failure)
        pending = list(self.pending)
        for problem in [problem for problem in problems if problem.code == "reboot_pending"]:
            del problems[problem]
            if not any(item.action == "reboot" for item in pending):
                pending.append(Pending("reboot", name, problem.cause))
        return HostResult(
            name=name,
            changed=self.changed or bool(self.changes),
            changes=tuple(self.changes),
            pending=tuple(pending),
            problems=tuple(problems),
            warnings=tuple(self.warnings),
            versions=FrozenDict(self.versions),
            gpus=tuple(sorted(gpus, key=lambda gpu: gpu.index or 0)),
        )


class Tally:
    """Takes the messages that `_ansible/` sends."""

    def __init__(self) -> None:
        self.refusal: errors.GpufleetError | None = None
        self.complete = False
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._order: dict[str, int] = {}
        self._warnings: dict[Problem, None] = {}
        self._notes: dict[str, None] = {}
        self._schedulers: dict[tuple[str, str], Scheduler] = {}
        self._proofs: dict[Proof, None] = {}

    def take(self, message: Message) -> Event | None:
        match message["kind"]:
            case "refused":
                self.refusal = getattr(errors, message["error"])(*(Problem(**item) for item in message["problems"]))
            case "inventory":
                self._order = {name: place for place, name in enumerate(message["hosts"])}
                _add(self._warnings, (Problem(**item) for item in message["warnings"]))
                return Started(tuple(message["hosts"]))
            case "step":
                return StepStarted(message["host"], message["step"])
            case "progress":
                return _build(Progress, message["progress"], host=message["host"])
            case "result":
                return self._take_result(message)
            case "end":
                self.complete = True
                for name, rescued in message["rescued"].items():
                    self._hosts[name].drop_rescued(rescued)
        return None

    def result(self, base: Result) -> Result:
        """A copy of `base` with the findings so far."""
        gpus: defaultdict[str, list[Gpu]] = defaultdict(list)
        found = [_build(Gpu, gpu, host=name) for name, host in self._hosts.items() for gpu in host.gpus.values()]
        for gpu in _outliers.flag(found):
            gpus[gpu.host].append(gpu)
        names = sorted(self._hosts, key=lambda name: self._order.get(name, -1))
        return replace(
            base,
            hosts=FrozenDict({name: self._hosts[name].freeze(name, gpus[name]) for name in names}),
            warnings=tuple(self._warnings),
            notes=tuple(self._notes),
            schedulers=tuple(self._schedulers.values()),
            proofs=tuple(self._proofs),
        )

    def _take_result(self, message: Message) -> StepFinished:
        name, step, status = message["host"], message["step"], message["status"]
        if status == "skipped":
            return StepFinished(name, step, status)
        host = self._hosts[name]
        changes: list[Change] = []
        problems: list[Problem] = []
        for report in message["reports"]:
            if report.get("format") != REPORT_FORMAT:
                cause = f"A task reported in format {report.get('format')}, which this driver cannot read."
                host.failures.append((Problem("report_format", cause, "Use one release of gpufleet.", step),))
                continue
            changes += [_build(Change, item) for item in report.get("changes", ())]
            problems += [_build(Problem, item, step=step) for item in report.get("problems", ())]
            _add(host.pending, (_build(Pending, item) for item in report.get("pending", ())))
            for warning in (_build(Problem, item) for item in report.get("warnings", ())):
                _add(self._warnings if warning.code.startswith("inventory_") else host.warnings, [warning])
            _add(self._notes, report.get("notes", ()))
            self._take_facts(name, report.get("facts", {}))
        _add(host.changes, changes)
        host.changed |= status == "changed"

        if status in ("failed", "unreachable"):
            code = TASK_FAILED if status == "failed" else status
            problems = problems or [Problem(code, message["error"], _REMEDIES[code], step)]
            host.failures.append(tuple(problems))
        else:
            problems = []
        return StepFinished(name, step, status, tuple(changes), tuple(problems))

    def _take_facts(self, name: str, facts: Mapping[str, Any]) -> None:
        host = self._hosts[name]
        host.versions.update({part: str(version) for part, version in facts.get("versions", {}).items() if version})
        for gpu in facts.get("gpus", ()):
            merged = host.gpus.setdefault(gpu.get("uuid") or f"index {gpu.get('index')}", {"uuid": ""})
            # A GPU that failed one check has failed, whatever a later check makes of it.
            kept = ("status", "reason") if merged.get("status") == "failed" else ()
            merged.update({key: value for key, value in gpu.items() if value is not None and key not in kept})
        if scheduler := facts.get("scheduler"):
            self._schedulers[scheduler["name"], name] = Scheduler(
                name=scheduler["name"],
                host=scheduler.get("host", name),
                nodes=tuple(_build(Node, node) for node in scheduler.get("nodes", ())),
                jobs=tuple(_build(Job, job, id=str(job["id"])) for job in scheduler.get("jobs", ())),
            )
        if proof := facts.get("proof"):
            self._proofs[_build(Proof, proof)] = None
