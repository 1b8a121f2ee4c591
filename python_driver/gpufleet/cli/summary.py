"""A command's human-readable summary. Whatever several hosts have in common is printed once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from rich.console import RenderableType
from rich.text import Text

from ..results import HostResult, Problem, Result
from . import tables
from .terminal import change_line, console, count, host_list, text

K = TypeVar("K", bound=Hashable)

_SHOWN_CHANGES = 6
_ADDRESS = re.compile(r"\b\d{1,3}(\.\d{1,3}){3}\b|(?<=connect to host )\S+|(?<=resolve hostname )[^\s:]+")


def show(result: Result, stderr: bool = False) -> None:
    screen = console(stderr)
    sections = [
        _changes(result),
        tables.gpus(result) if result.command == "check" else (),
        *([tables.scheduler(scheduler) for scheduler in result.schedulers] if result.command == "status" else ()),
        _proofs(result),
        map(text, result.notes),
        _problems(result, "Warning", "yellow", result.warnings, lambda host: host.warnings),
        _pending(result),
        _problems(result, "Failed", "red", result.problems, lambda host: host.problems),
        _verdict(result),
    ]
    for place, section in enumerate(filter(None, map(list, sections))):
        if place:
            screen.line()
        for item in section:
            # Lines are left for the terminal to wrap, so that a command in them can be copied.
            screen.print(item, soft_wrap=isinstance(item, Text))


def _hosts_by(result: Result, keys: Callable[[HostResult], Iterable[K]]) -> dict[K, list[str]]:
    groups: defaultdict[K, list[str]] = defaultdict(list)
    for host in result.hosts.values():
        for key in dict.fromkeys(keys(host)):
            groups[key].append(host.name)
    return groups


def _changes(result: Result) -> Iterator[RenderableType]:
    for changes, names in _hosts_by(result, lambda host: [host.changes] if host.changed else []).items():
        yield text(host_list(names), "bold")
        shown = changes
        if result.command in ("apply", "upgrade") and not result.dry_run and len(changes) > 2 * _SHOWN_CHANGES:
            # Shorten a long list of applied changes, versions first. A plan is for review, so it is never cut.
            versions = result.hosts[names[0]].versions
            shown = tuple(sorted(changes, key=lambda change: change.what not in versions))[:_SHOWN_CHANGES]
        for change in shown:
            yield text("  ") + change_line(change)
        if len(shown) < len(changes):
            yield text(f"  and {len(changes) - len(shown)} more", "dim")
        if not changes:
            yield text("  ~ changes that only the log describes", "yellow")


def _proofs(result: Result) -> Iterator[RenderableType]:
    for proof in result.proofs:
        took = "" if proof.seconds is None else f" in {proof.seconds:.1f} s"
        if proof.passed:
            yield text(f"Proved {proof.target} on {host_list(proof.passed)}{took}", "green")
        if proof.result:
            yield text(f"  {proof.result}", "bold")
        if proof.unproved:
            yield text(f"Not proved for {proof.target}: {host_list(proof.unproved)}", "yellow")


def _pending(result: Result) -> Iterator[RenderableType]:
    def pending_of(host: HostResult) -> Iterator[tuple[str, str, str]]:
        for item in host.pending:
            yield item.action, item.action if item.action == "reboot" else f"{item.action} of {item.what}", item.reason

    groups = _hosts_by(result, pending_of)
    for (_, what, reason), names in groups.items():
        yield text(f"Pending {what} on {host_list(names)}: {reason}", "yellow")
    if flags := " ".join(sorted({f"--{action}" for action, _, _ in groups})):
        command = "upgrade" if result.command == "upgrade" and "--reboot" in flags else "apply"
        yield text(f"To consent, run `gpufleet {command}` with {flags}.")


def _problems(
    result: Result,
    title: str,
    style: str,
    general: Iterable[Problem],
    of_host: Callable[[HostResult], Iterable[Problem]],
) -> Iterator[RenderableType]:
    originals: defaultdict[Problem, set[Problem]] = defaultdict(set)

    def anonymous(host: HostResult) -> Iterator[Problem]:
        """Problems that differ only in the host's name or address are one problem."""
        name = re.compile(rf"(?<![\w.-]){re.escape(host.name)}(?![\w-])")
        for problem in of_host(host):
            cause, remedy = (_ADDRESS.sub("HOST", name.sub("HOST", part)) for part in (problem.cause, problem.remedy))
            shared = replace(problem, cause=cause, remedy=remedy)
            originals[shared].add(problem)
            yield shared

    found = [(problem, "") for problem in general]
    for shared, names in _hosts_by(result, anonymous).items():
        found.append((shared if len(originals[shared]) > 1 else originals[shared].pop(), f" on {host_list(names)}"))
    for problem, where in found:
        yield text(f"{title}{where}", f"bold {style}")
        for label, value in (("Step", problem.step), ("Cause", problem.cause), ("Remedy", problem.remedy)):
            if value:
                yield text(f"  {label + ':':8}", "dim") + text(value.replace("\n", "\n" + " " * 10))


def _verdict(result: Result) -> Iterator[RenderableType]:
    # The controller runs a few steps of its own, but is not counted as a host.
    hosts = [host for host in result.hosts.values() if host != HostResult("localhost") or len(result.hosts) == 1]
    failed = sum(not host.ok for host in hosts)
    changed = sum(host.changed for host in hosts)
    if not result.ok:
        verdict = f"Failed on {failed} of {count(len(hosts), 'host')}" if failed else "Failed"
    elif result.command == "check":
        verdict = tables.gpu_totals(result)
    elif result.command == "status":
        verdict = f"Read {count(len(result.schedulers), 'scheduler')}"
    elif result.command in ("up", "stop", "start", "down"):
        verdict = ("This would happen" if result.dry_run else "Done") if changed else "Nothing to do"
    elif changed:
        verdict = f"{'Would change' if result.dry_run else 'Changed'} {changed} of {count(len(hosts), 'host')}"
    else:
        verdict = f"Nothing to change on {count(len(hosts), 'host')}"
    colour = "red" if not result.ok else "yellow" if result.exit_code else "green"
    yield text(f"{verdict} ({result.seconds:.0f} s).", f"bold {colour}")
    if result.log and (not result.ok or any(host.changed and not host.changes for host in hosts)):
        yield text(f"Full log: {result.log}")
