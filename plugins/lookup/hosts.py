"""Host patterns for the collection's playbooks."""

from __future__ import annotations

DOCUMENTATION = r"""
name: hosts
short_description: The hosts of gpufleet's targets
description:
  - Private to this collection's playbooks.
  - Gives a pattern for the groups of some targets. Groups that the inventory lacks raise no warning.
author: The gpufleet maintainers
options:
  _terms:
    description: Names of targets or of their groups, or V(all).
    required: true
  outside:
    description: Give a few of these targets' hosts that are not in the play, in place of the pattern.
    type: bool
    default: false
  include_keepalive_host:
    description:
      - Add other hosts of the run, which the play must end at once. Ansible abandons a playbook when every host of
        one play fails, and the other targets' hosts would be left unbuilt and locked.
    type: bool
    default: false
  member:
    description: Say whether the current host is one of them, in place of the pattern.
    type: bool
    default: false
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._core import layout
from ..plugin_utils._core.targets import peers_outside, used_groups


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any], **options: Any) -> list[Any]:
        names, every, groups = self._flatten(terms), layout.targets(["all"]), variables["groups"]
        targets = {name: target for name, target in every.items() if name in names or "all" in names}
        if options.get("outside"):
            return peers_outside(targets, groups, variables["ansible_play_hosts_all"])
        used = used_groups(targets, groups) or [name for name in names if name in used_groups(every, groups)]
        if options.get("member"):
            return [any(name in variables["group_names"] for name in used)]
        if used and options.get("include_keepalive_host"):
            used += used_groups(every, groups) if variables.get("ansible_limit") else ["localhost"]
        return [",".join(dict.fromkeys(used)) or "!all"]
