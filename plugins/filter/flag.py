"""A user's boolean, for tasks."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

DOCUMENTATION = r"""
name: flag
short_description: A boolean, read as modules and planners read it
description:
  - Private to this collection.
  - The filter C(bool) takes V(y) and V(t), and every slip of the keyboard, for false.
author: The gpufleet maintainers
positional: unset
options:
  _input:
    description: A variable's value.
    type: raw
    required: true
  unset:
    description: What an empty value stands for.
    type: bool
    default: false
"""


def flag(value: Any, unset: bool = False) -> bool:
    return unset if value in (None, "") else bool(boolean(value))


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"flag": flag}
