"""The order and the batch sizes of a rolling upgrade."""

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
            return rollout.batch_sizes()
        hosts = [] if rollout.blockers() else rollout.waiting()
        # In a pattern without a comma, Ansible would split a host's name at its colons.
        return ["".join(f"{host}," for host in hosts) or "!all"]
