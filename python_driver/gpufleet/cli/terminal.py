"""Rich, set up so that text from hosts stays text and piped output stays plain."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..results import Change

_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NAMED_HOSTS = 8


def console(stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 1000  # A pipe has no width, and a wrapped row defeats grep.
    return screen


def text(value: object, style: str = "") -> Text:
    """Any value as text, without terminal control characters. `None` is a dash."""
    return value if isinstance(value, Text) else Text(_CONTROL.sub("", "-" if value is None else str(value)), style)


def table(headers: Iterable[str], rows: Iterable[Iterable[object]], numbers: Sequence[int] = ()) -> Table:
    """`numbers` are the columns to align right."""
    columns = [
        Column(header, justify="right" if place in numbers else "left", overflow="fold")
        for place, header in enumerate(headers)
    ]
    grid = Table(*columns, box=None, pad_edge=False, padding=(0, 1), collapse_padding=False, header_style="bold")
    for row in rows:
        grid.add_row(*map(text, row))
    return grid


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def host_list(names: Sequence[str]) -> str:
    """All the names, with numbered runs folded as in `gpu[01-50]`."""
    runs: list[list[str]] = []
    for name in names:
        if runs and _successor(runs[-1][-1]) == name:
            runs[-1].append(name)
        else:
            runs.append([name])
    folded = ", ".join(_fold(run) for run in runs)
    return f"{folded} ({len(names)} hosts)" if len(names) > _NAMED_HOSTS else folded


_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")


def _successor(name: str) -> str | None:
    parts = _NUMBERED.fullmatch(name)
    return parts and f"{parts[1]}{int(parts[2]) + 1:0{len(parts[2])}}{parts[3]}"


def _fold(run: list[str]) -> str:
    first, last = _NUMBERED.fullmatch(run[0]), _NUMBERED.fullmatch(run[-1])
    return f"{first[1]}[{first[2]}-{last[2]}]{first[3]}" if first and last and len(run) > 3 else ", ".join(run)


def change_line(change: Change) -> Text:
    if change.before is not None and change.after is not None and (change.before + change.after).endswith("\n"):
        sides = (("-", change.before, "red"), ("+", change.after, "green"))
        lines = (text(f"    {sign} {line}", style) for sign, side, style in sides for line in side.splitlines())
        return Text("\n").join([text(f"~ {change.what}", "yellow"), *lines])
    if change.before is None and change.after is not None:
        return text(f"+ {change.what}: {change.after}", "green")
    if change.after is None and change.before is not None:
        return text(f"- {change.what}: {change.before}", "red")
    versions = "" if not change.before else f": {change.before} -> {change.after}"
    return text(f"~ {change.what}{versions}", "yellow")
