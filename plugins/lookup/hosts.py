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
  differing:
    description: Only those that the cluster's plan sends to the building plays, or with V(false) only the others.
    type: bool
  proving:
    description: No host if the tag C(prove) is skipped, which spares Ansible a play of skipped tasks.
    type: bool
    default: false
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._core import layout
from ..plugin_utils._core.action import run_folder
from ..plugin_utils._core.cluster_plan import unchanged_hosts
from ..plugin_utils._core.targets import of_host, peers_outside, used_groups


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: dict[str, Any], **options: Any) -> list[Any]:
        names = [name for term in terms for name in ([term] if isinstance(term, str) else term)]
        every, groups = layout.targets(["all"]), variables["groups"]
        targets = {name: target for name, target in every.items() if name in names or "all" in names}
        if options.get("outside"):
            return peers_outside(targets, groups, variables["ansible_play_hosts_all"])
        used = used_groups(targets, groups) or [name for name in names if name in used_groups(every, groups)]
        if options.get("proving") and "prove" in variables["ansible_skip_tags"]:
            used = []
        if (differing := options.get("differing")) is not None:
            owners = of_host(every, used)
            unchanged = unchanged_hosts(run_folder(), owners[0] if len(owners) == 1 else "all")
            if unchanged or not differing:
                used = [host for name in used for host in groups[name] if differing != (host in unchanged)]
        if used and options.get("include_keepalive_host"):
            used += used_groups(every, groups) if variables.get("ansible_limit") else ["localhost"]
        # With a comma, a colon is part of a name.
        return ["".join(f"{name}," for name in dict.fromkeys(used)) or "!all"]
