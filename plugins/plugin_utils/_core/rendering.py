"""Renders the roles' templates. Plain Jinja does it, so a `{{` in a user's value is never evaluated."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...module_utils._core.files import MARK
from . import properties
from .layout import ROOT


def unit_word(word: object) -> str:
    """One word of a unit file, which systemd neither splits nor expands."""
    return '"{}"'.format(str(word).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%"))


def unit_command(words: list[object]) -> str:
    return " ".join(unit_word(str(word).replace("$", "$$")) for word in words)


_JINJA = Environment(
    loader=FileSystemLoader([ROOT / "roles", Path(__file__).parent]),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_JINJA.globals["mark"] = MARK
_JINJA.filters |= {
    "quote": shlex.quote,
    "unit_word": unit_word,
    "unit_command": unit_command,
    "property_value": properties.escaped_value,
    "overridden_by": properties.overridden_by,
}


def render(role: str, name: str, /, **values: Any) -> str:
    """`roles/ROLE/templates/NAME.j2`. Without a role, one of the shared templates beside this file."""
    return _JINJA.get_template(f"{role}/templates/{name}.j2").render(values)
