"""The text of a user's file on the controller."""

from __future__ import annotations

DOCUMENTATION = r"""
name: controller_file
short_description: Read a file that an inventory names
description:
  - Private to this collection.
  - A relative path starts at the inventory, else at the working directory.
author: The gpufleet maintainers
options:
  _terms:
    description: Paths on the controller.
    required: true
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..plugin_utils._core import paths


def _text(path: str, inventory_dir: str | None) -> str:
    found = paths.find(path, inventory_dir)
    if found is None:
        raise AnsibleLookupError(f"{path} does not exist on the controller, nor beside the inventory.")
    return found.read_text(encoding="utf-8-sig", errors="replace")


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any], **options: Any) -> list[str]:
        return [_text(term, variables.get("inventory_dir")) for term in terms]
