"""Java properties files, in which a user's text stays text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ...module_utils._core.report import Problem, Refusal

CONTROLS = {"\n": "n", "\r": "r", "\t": "t", "\f": "f"}


def _escaped(text: str, special: str) -> str:
    return re.sub(rf"[\\\n\r\t\f]|{special}", lambda found: "\\" + CONTROLS.get(found[0], found[0]), text)


def as_text(name: str, value: Any) -> str:
    """A YAML value as Java spells it. A list becomes comma-separated."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join(as_text(name, item) for item in value)
    if isinstance(value, Mapping):
        remedy = "Write each property's whole dotted name as one key."
        raise Refusal(Problem("inventory_property", f"The property {name} has a mapping as its value.", remedy))
    return str(value)


def escaped_value(text: str) -> str:
    return _escaped(text, "^ ")


def render(properties: Mapping[str, Any]) -> str:
    """The properties' lines. One whose value is None is left out."""
    return "".join(
        f"{_escaped(str(name), '[ =:#!]')}={escaped_value(as_text(name, value))}\n"
        for name, value in properties.items()
        if value is not None
    )


def overridden_by(defaults: str, properties: Mapping[str, Any]) -> str:
    """Plain `name=value` lines, with `properties` in their places or after them."""
    return render({**dict(line.split("=", 1) for line in defaults.splitlines()), **properties})
