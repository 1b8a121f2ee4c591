"""What Ansible would misread in an inventory without a word."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._report import Problem, Refusal
from . import layout
from .planning import Settings

BYTE_ORDER_MARK = "\ufeff"


def checked_settings(spec: Mapping[str, Any], values: Mapping[str, Any]) -> Settings:
    """`values` in the types that `spec` declares, with its defaults. An empty one counts as unset."""
    given = {name: value for name, value in values.items() if value not in (None, "")}
    checked = ArgumentSpecValidator(spec).validate(with_lists(spec, given))
    if checked.error_messages:
        remedy = "Correct it in the inventory."
        raise Refusal(*(Problem("inventory_value", f"{message}.", remedy) for message in checked.error_messages))
    settings: Settings = checked.validated_parameters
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


def misread_hosts(groups: Mapping[str, Sequence[str]]) -> Iterator[Problem]:
    ours = {name for target in layout.targets(["all"]).values() for name in target["groups"]}
    for host in groups["all"]:
        if host in ours and set(groups.get(host, ())) - {host}:
            cause = f"A host is named {host}, so Ansible would run on it in place of the group {host}."
            yield Problem("inventory_host_name", cause, "Rename the host. ansible_host can keep its address.")
        # The mark joins the name on an INI file's first line, so the real host lacks that line's variables.
        if host.startswith(BYTE_ORDER_MARK) and host != BYTE_ORDER_MARK:
            cause = f"The inventory starts with a byte order mark, which Ansible takes as part of the name {host[1:]}."
            yield Problem("inventory_unreadable", cause, "Save it as plain UTF-8.")
