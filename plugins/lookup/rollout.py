"""Whose turn it is in a rolling upgrade."""

from __future__ import annotations

DOCUMENTATION = r"""
name: rollout
short_description: The hosts that wait for their upgrade
description:
  - Private to this collection's playbooks.
author: The gpufleet maintainers
options:
  _terms:
    description: V(hosts) for a pattern that lists them in order, or V(sizes) for the sizes of their batches.
    required: true
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._core.action import run_folder
from ..plugin_utils._rollout.rollout import Rollout


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any], **options: Any) -> list[Any]:
        rollout = Rollout(run_folder())
        if terms == ["sizes"]:
            return rollout.sizes()
        hosts = [] if rollout.obstacles() else rollout.waiting()
        return ["".join(f"{host}," for host in hosts) or "!all"]  # With a comma, a colon is part of a name.
