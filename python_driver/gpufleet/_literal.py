"""Serialises the caller's values so that Ansible never evaluates them as templates."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

import yaml

from .errors import UsageError
from .results import Problem


def may_be_template(text: str) -> bool:
    return "{" in text or text.startswith("#jinja2")


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Only possible templates are tagged: from ansible-core 2.19, `!unsafe "1"` is read as a number.
        if may_be_template(text):
            return self.represent_scalar("!unsafe", text, style='"')
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"')


_Dumper.add_representer(str, _Dumper.represent_text)


def to_yaml(values: Mapping[str, Any]) -> str:
    """YAML in which every string that could be a template has the `!unsafe` tag."""
    # The JSON round trip turns subclasses, such as enums, into the built-in types that PyYAML can write.
    return yaml.dump(json.loads(json.dumps(_checked(values))), Dumper=_Dumper, sort_keys=False)


def _checked(value: Any, name: str = "") -> Any:
    if isinstance(value, (str, os.PathLike)):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): _checked(item, str(key)) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_checked(item, name) for item in value]
    if value is None or isinstance(value, (bool, int, float)):
        return value
    raise UsageError(
        Problem(
            "unsupported_value",
            f"The value of {name} is a {type(value).__name__}.",
            "Use text, a path, a number, a boolean, None, a list or a mapping.",
        )
    )
