"""Finds groups, variables and files of variables that are nearly ours. Ansible would ignore them without a word."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any

from ...module_utils._core.report import Problem
from . import layout
from .inventory import unused_variable_files, unused_variables

CHECKED = "__gpufleet_spelling_checked"
"""A variable that the Python driver sets, since it looks at the names before the playbook starts."""
_NEAR = 0.8
"""How alike two names must be to be worth a word: `gpus` is near `gpu`, and `cpu` is not."""


@dataclass(frozen=True)
class Known:
    groups: frozenset[str]
    variables: frozenset[str]

    @classmethod
    def read(cls) -> Known:
        return cls(frozenset(layout.groups()), frozenset(layout.options(layout.roles())))


def check(
    known: Known,
    groups: Mapping[str, Collection[str]],
    variables: Mapping[str, Mapping[str, Any]],
    sources: Sequence[str] = (),
) -> list[Problem]:
    """Take each group's hosts, and each host's variables as they were written.

    Sure misspellings have the code `inventory_misspelt`, and doubtful names `inventory_unknown`.
    """
    problems = []
    for name, hosts in groups.items():
        meant = _nearest(name, known.groups)
        if meant and not set(hosts) <= set(groups.get(meant, ())):  # A group `gpu1` within `gpu` does no harm.
            problems.append(_doubt(f"gpufleet has no group {name}.", name, meant))
    problems += [*_of_variables(known, variables), *unused_variables(groups, variables)]
    for path, kind, name in unused_variable_files(sources, groups):
        meant = _nearest(name, known.groups) if kind == "group" else None
        if meant or (groups["all"] and name not in known.groups):
            problems.append(_doubt(f"{path} is not read, since the inventory has no {kind} {name}.", name, meant))
    return problems


def _of_variables(known: Known, variables: Mapping[str, Mapping[str, Any]]) -> Iterator[Problem]:
    for name in sorted(set().union(*variables.values()) - known.variables):
        meant = None if name.startswith(("ansible_", "_")) else _nearest(name, known.variables)
        if meant:
            # A name of the user's own may feed ours, as `vault_NAME` does.
            feeding = re.compile(rf"\{{\{{.*\b{re.escape(name)}\b", re.DOTALL)
            ours = [given[meant] for given in variables.values() if name in given and meant in given]
            if any(feeding.search(repr(value)) for value in ours) or (ours and not _is_slip(name, meant)):
                continue
        if meant or name.startswith("gpufleet_"):
            yield _doubt(f"gpufleet has no variable {name}.", name, meant)


def _doubt(cause: str, name: str, meant: str | None) -> Problem:
    if meant and _is_slip(name, meant):
        return Problem("inventory_misspelt", cause, f"Did you mean {meant}?")
    return Problem("inventory_unknown", cause, f"Did you mean {meant}?" if meant else "It is ignored.")


def _nearest(name: str, known: Set[str]) -> str | None:
    near = [] if name in known else difflib.get_close_matches(name.lower().replace("-", "_"), known, 1, _NEAR)
    return near[0] if near else None


def _is_slip(typed: str, meant: str) -> bool:
    """Whether the names differ only in case or underscores, or in one letter added, dropped, changed or swapped."""
    typed, meant = re.sub("[_-]", "", typed.lower()), meant.replace("_", "")
    same = len(list(takewhile(bool, map(eq, typed, meant))))
    left, right = typed[same:], meant[same:]
    return left[1:] in (right, right[1:]) or left == right[1:] or left[1::-1] + left[2:] == right
