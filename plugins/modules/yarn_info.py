#!/usr/bin/python
"""Reads YARN's ResourceManager, and waits for GPUs."""

DOCUMENTATION = r"""
module: yarn_info
short_description: Read YARN's nodes, GPUs and applications
description:
  - Asks the active ResourceManager, and can wait until some nodes offer their GPUs as C(yarn.io/gpu).
  - With Kerberos it needs C(curl), C(klist) and a ticket on the host that it runs on.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.yarn_access]
options:
  gpus:
    description: How many GPUs some nodes must offer, by name. With null, the node must only be up.
    type: dict
    default: {}
  aliases:
    description: For a name that YARN does not use, the names that it may know that host by.
    type: dict
    default: {}
  standbys:
    description: Every ResourceManager must answer, not only the active one.
    type: bool
    default: false
  for_proof:
    description:
      - A GPU job is to follow. If this host's C(core-site.xml) asks for Kerberos, the user must have a ticket.
      - If no GPU is free, the job is reported as unproved.
    type: bool
    default: false
  tolerate:
    description: A node that falls short of O(gpus) does not fail the task, and is returned in RV(lacking).
    type: bool
    default: false
  seconds:
    description: How long to wait for all of that.
    type: int
    default: 0
"""

EXAMPLES = r"""
- name: Wait until a node offers four GPUs
  gpufleet.cluster.yarn_info:
    gpus: {gpu1.example.org: 4}
    seconds: 120
"""

RETURN = r"""
nodes:
  description: Each with C(name), C(state), C(cores), C(cores_used), C(gpus) and C(gpus_used).
  returned: success
  type: list
  elements: dict
free_gpus: {description: The GPUs that a job could have now., returned: success, type: int}
lacking: {description: The problems of each node that fell short., returned: success, type: dict}
user: {description: The user that it asked as., returned: success, type: str}
"""

from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import Problem, finish, reporting, result
from ..module_utils._core.scheduler import NodesLacking
from ..module_utils._yarn_gpu import access, installation
from ..module_utils._yarn_gpu import scheduler as yarn
from ..module_utils._yarn_gpu.account import require_ticket


def main() -> None:
    flag: Mapping[str, Any] = {"type": "bool", "default": False}
    module = AnsibleModule(
        argument_spec={
            "access": access.OPTION,
            "gpus": {"type": "dict", "default": {}},
            "aliases": {"type": "dict", "default": {}},
            "standbys": flag,
            "for_proof": flag,
            "tolerate": flag,
            "seconds": {"type": "int", "default": 0},
        },
        supports_check_mode=True,
    )
    asked = module.params
    with reporting(module), access.resource_managers(asked["access"]) as managers:
        if asked["for_proof"] and installation.find(asked["access"]).uses_kerberos():
            require_ticket(managers.user)
        lacking = {}
        try:
            reading = yarn.await_gpus(managers, asked["gpus"], asked["aliases"], asked["seconds"], asked["standbys"])
        except NodesLacking as shortfall:
            if not asked["tolerate"]:
                raise
            reading, lacking = shortfall.reading, shortfall.by_node
        free = sum(node.gpus - node.gpus_used for node in reading.nodes if node.state == "ready")
        fact = reading.as_fact()
        unproved = Problem("unproved", "YARN has no free GPU, so no closing job ran.", "Run again when it has one.")
        outcome = result(warnings=[unproved] if asked["for_proof"] and not free else [], scheduler=fact)
        finish(module, outcome, nodes=fact["nodes"], free_gpus=free, user=managers.user, lacking=lacking)


if __name__ == "__main__":
    main()
