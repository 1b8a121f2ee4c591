"""Turns a failure to read the inventory into one problem that names the file and the fault."""

from __future__ import annotations

import io
import os
import re
import sys
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

import yaml
from ansible.errors import AnsibleError

from ..errors import InventoryError
from ..results import Problem

_YAML_SUFFIXES = (".yml", ".yaml", ".json")
_EXCERPT = re.compile(r"(?m)^ *(\d+ .*|\^ column \d+)\n")
"""The numbered lines that Ansible quotes from around a fault, which may hold a password."""
_PREAMBLE = re.compile(r"Failed to parse inventory( with '\w+' plugin)?[:.]")


@contextmanager
def inventory_errors(sources: Sequence[str]) -> Iterator[None]:
    """Raise `InventoryError` with the real cause, which Ansible gives only in each inventory plugin's warnings."""
    warnings = io.StringIO()
    try:
        with redirect_stderr(warnings):
            yield
    except SystemExit as error:
        # The collection's inventory plugin raises `SystemExit` so that Ansible does not try the next plugin.
        if problems := getattr(error, "problems", None):
            raise InventoryError(*(Problem(*problem) for problem in problems)) from error
        raise
    except AnsibleError as error:
        problem = next(_yaml_errors(sources), None) or _unreadable(error, warnings.getvalue(), sources)
        raise InventoryError(problem) from error
    sys.stderr.write(_EXCERPT.sub("", warnings.getvalue()))


def _unreadable(error: AnsibleError, warnings: str, sources: Sequence[str]) -> Problem:
    for source in filter(os.path.isfile, sources):
        marks = (
            (BOM_UTF16_LE, BOM_UTF16_BE) if source.endswith(_YAML_SUFFIXES) else (BOM_UTF16_LE, BOM_UTF16_BE, BOM_UTF8)
        )
        if Path(source).read_bytes().startswith(marks):
            cause = f"Ansible cannot read {source}, which starts with a byte order mark."
            return Problem("inventory_unreadable", cause, "Save it as plain UTF-8.")
    # Leave out the parsers that were never meant for these files.
    noise = ["no root 'plugin' key"]
    if all(source.endswith(_YAML_SUFFIXES) for source in sources):
        noise += ["with 'ini' plugin", "with ini plugin"]
    texts = [
        re.split(r"<<<|The\s+offending\s+line", text)[0] for text in _EXCERPT.sub("", warnings).split("[WARNING]:")
    ]
    messages = [" ".join(text.split()) for text in [str(error), *texts]]
    cause = "\n".join(filter(None, (_PREAMBLE.sub("", t).strip() for t in messages if not any(n in t for n in noise))))
    is_vault = re.search(r"(?i)vault|decrypt", cause)
    return Problem("inventory_unreadable", cause, "Give the right Vault password." if is_vault else "Correct it.")


def _yaml_errors(sources: Sequence[str]) -> Iterator[Problem]:
    for source in map(Path, sources):
        if source.is_dir():
            files = sorted(source.rglob("*"))
        else:
            files = [source, *sorted(source.parent.glob("group_vars/**/*")), *source.parent.glob("host_vars/**/*")]
        for file in files:
            if file.suffix not in _YAML_SUFFIXES or not file.is_file():
                continue
            try:
                yaml.compose(file.read_bytes(), yaml.SafeLoader)
            except yaml.YAMLError as error:
                mark = getattr(error, "problem_mark", None)
                place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
                fault = getattr(error, "problem", None) or getattr(error, "reason", "")
                yield Problem("inventory_syntax", f"Syntax error in {file}{place}: {fault}.", "Correct the YAML.")
