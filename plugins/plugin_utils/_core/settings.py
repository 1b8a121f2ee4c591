"""Turns a host's variables into settings: typed, checked, and with the logins of URLs hidden.

A role's `meta/settings.yml` may add to its argument spec:

- `may_be_zero`: every other whole number is a size, a count, a port or a time that must be positive;
- `node_folders`: paths on the node, which must be absolute;
- `without_login`: URLs that tasks hand to modules as they are, where Ansible would log a login;
- `warn_if_unused`: settings that turn the role on, and deserve a warning where no host gets it;
- `borrows`: another role's argument that its planner reads -> that role.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._core.report import Problem, Refusal
from . import layout, logins
from .inventory import has_ini_file
from .planning import Settings

SHARED_MAY_BE_ZERO = ("gpufleet_drain_seconds", "gpufleet_package_lock_seconds")
LAST_PORT = 65535
COMMENT = re.compile(r"[ \t][#;](?!\d)")


def checked_settings(spec: Mapping[str, Any], values: Mapping[str, Any], sources: Sequence[str] = ()) -> Settings:
    """`values`, from the inventory `sources`, as `spec` declares them. An empty one counts as unset."""
    given = {name: value for name, value in values.items() if value not in (None, "")}
    _refuse([problem for name, value in given.items() for problem in _misread(name, value, spec[name], sources)])
    given |= {name: logins.hide(name, value)[0] for name, value in given.items() if _may_be_url(name, spec[name])}
    checked = ArgumentSpecValidator(spec).validate(with_lists(spec, given))
    _refuse([_invalid(f"{message}.") for message in checked.error_messages])
    settings: Settings = checked.validated_parameters
    _refuse([problem for name in given for problem in _out_of_range(name, settings[name], spec[name])])
    return settings


def with_lists(spec: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Read `a, b` and `[a, b]` where `spec` wants a list. Ansible's own split keeps the spaces and the brackets."""
    return {name: _as_list(value) if spec[name]["type"] == "list" else value for name, value in given.items()}


def _as_list(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return [item for part in text.split(",") if (item := part.strip().strip("'\""))]


def _may_be_url(name: str, option: Mapping[str, Any]) -> bool:
    """Secrets, and the properties of other programs, are passed on letter for letter."""
    return name.startswith("gpufleet_") or (option["type"] == "str" and not option.get("no_log"))


def _invalid(cause: str, remedy: str = "Correct it in the inventory, or in -e.") -> Problem:
    return Problem("inventory_value", cause, remedy)


def _refuse(problems: list[Problem]) -> None:
    if problems:
        raise Refusal(*problems)


def _misread(name: str, value: Any, option: Mapping[str, Any], sources: Sequence[str]) -> Iterator[Problem]:
    """Values that Ansible would turn, without a word, into something that was not meant."""
    if isinstance(value, str) and not option.get("no_log") and COMMENT.search(value) and has_ini_file(sources):
        cause = f"{name} seems to end in a comment, which an INI inventory keeps as part of the value."
        yield _invalid(cause, "Move the comment to a line of its own.")
    items = value if option["type"] == "list" and isinstance(value, list) else [value]
    wants_text = (option.get("elements") or option["type"]) in ("str", "path")
    if wants_text and any(isinstance(item, (Mapping, list)) for item in items):
        yield _invalid(f"{name} has a mapping or a list where it takes plain text.")
    if name in layout.settings_with("without_login") and "@" in str(value):
        yield Problem("inventory_url", f"{name} holds a login.", "Give the plain address.")


def _out_of_range(name: str, value: Any, option: Mapping[str, Any]) -> Iterator[Problem]:
    if option["type"] == "int":
        least = 0 if name in SHARED_MAY_BE_ZERO or name in layout.settings_with("may_be_zero") else 1
        if value < least:
            yield _invalid(f"{name} is {value}.", f"Give {least} or more, or leave it unset.")
        elif name.endswith("_port") and value > LAST_PORT:
            yield _invalid(f"{name} is {value}.", f"Give a port from 1 to {LAST_PORT}.")
    if name == "gpufleet_download_dir" or name in layout.settings_with("node_folders"):
        for path in value if isinstance(value, list) else [value]:
            if not path.startswith("/"):
                yield _invalid(f"{name} has the relative path {path!r}.", "Give a full path on the node.")
