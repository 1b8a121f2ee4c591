"""A run's progress, on standard error: a live line per host on a terminal, and plain lines in a pipe."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from rich.console import Console, RenderableType
from rich.filesize import decimal
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Column, Table

from ..events import Event, Progress, StepFinished, StepStarted
from .terminal import console, count, text

_PLAIN_PROGRESS_SECONDS = 10
_ARGUMENT_VALIDATION = "Validating arguments against arg spec "
"""In the name of the task that Ansible adds to every role with an argument spec."""


class View:
    """Shows nothing."""

    def show(self, event: Event) -> None:
        pass

    def close(self) -> None:
        pass


def open_view(quiet: bool) -> View:
    screen = console(stderr=True)
    if screen.is_interactive:
        return LiveView(screen)
    return View() if quiet else PlainView(screen)


def _amount(progress: Progress) -> str:
    if not progress.total:
        return f"{progress.what} {decimal(progress.done)}"
    return f"{progress.what} {progress.done / progress.total:.0%} of {decimal(progress.total)}"


class PlainView(View):
    """Each step that ran, once, and under it the hosts that changed or failed.

    A step is known to have run only when a host finishes it or reports progress in it. Ansible's automatic
    validation of a role's arguments is shown only if it fails.
    """

    def __init__(self, screen: Console) -> None:
        self._screen = screen
        self._shown = ""
        self._running: dict[str, str] = {}
        self._next_progress: dict[str, float] = {}

    def show(self, event: Event) -> None:
        match event:
            case StepStarted(host=host, step=step):
                self._running[host] = step
            case StepFinished(step=step, status="ok") if _ARGUMENT_VALIDATION in step:
                pass
            case StepFinished(host=host, step=step, status=status) if status != "skipped":
                self._name(step)
                if status != "ok":
                    self._print(f"  {host}: {status}")
            case Progress(host=host) if time.monotonic() >= self._next_progress.get(host, 0):
                self._next_progress[host] = time.monotonic() + _PLAIN_PROGRESS_SECONDS
                self._name(self._running.get(host, self._shown))
                self._print(f"  {host}: {_amount(event)}")

    def _name(self, step: str) -> None:
        if step != self._shown:
            self._shown = step
            self._print(step)

    def _print(self, line: str) -> None:
        print(text(line).plain, file=self._screen.file, flush=True)


@dataclass
class _Line:
    step: str
    status: str = "running"
    progress: Progress | None = None
    since: float = field(default_factory=time.monotonic)


class LiveView(View):
    def __init__(self, screen: Console) -> None:
        self._screen = screen
        self._lines: dict[str, _Line] = {}
        self._spinner = Spinner("dots" if screen.encoding.startswith("utf") else "line", style="cyan")
        self._live = Live(console=screen, get_renderable=self._render, transient=True, refresh_per_second=6)
        self._live.start()

    def show(self, event: Event) -> None:
        match event:
            case StepStarted():
                self._lines[event.host] = _Line(event.step)
            case Progress() if event.host in self._lines:
                self._lines[event.host].progress = event
            case StepFinished(host="localhost", status="ok" | "changed" | "skipped"):
                self._lines.pop("localhost", None)  # The controller has no line between its few steps.
            case StepFinished():
                self._lines[event.host] = _Line(event.step, event.status)

    def close(self) -> None:
        self._live.stop()

    def _render(self) -> RenderableType:
        lines = list(self._lines.copy().items())
        room = max(self._screen.height - 2, 1)
        hidden = len(lines) - room
        if hidden > 0:
            # What failed, then what has been running longest.
            rank = {"failed": 0, "unreachable": 0, "running": 1}
            lines = sorted(lines, key=lambda item: (rank.get(item[1].status, 2), item[1].since))[:room]
        grid = Table.grid(Column(width=1), Column(no_wrap=True), Column(no_wrap=True, ratio=1), padding=(0, 1))
        grid.expand = True
        for host, line in lines:
            if line.status == "running":
                seconds = int(time.monotonic() - line.since)
                clock = f"{seconds // 60}:{seconds % 60:02} " if seconds >= 2 else ""
                doing = f"{_bar(line.progress)}{_amount(line.progress)}" if line.progress else line.step
                grid.add_row(self._spinner, text(host, "bold"), text(clock, "cyan") + text(doing))
            elif line.status in ("failed", "unreachable"):
                grid.add_row(text("x", "red"), text(host, "bold"), text(f"{line.status}: {line.step}", "red"))
            else:
                grid.add_row("", text(host, "bold"), text("waiting", "dim"))
        if hidden > 0:
            grid.add_row("", "", text(f"and {count(hidden, 'more host')}", "dim"))
        return grid


def _bar(progress: Progress, width: int = 16) -> str:
    return f"[{'#' * min(width * progress.done // progress.total, width):-<{width}}] " if progress.total else ""
