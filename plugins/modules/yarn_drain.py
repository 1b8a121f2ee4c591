#!/usr/bin/python
"""Takes a NodeManager out of YARN, or returns it."""

DOCUMENTATION = r"""
module: yarn_drain
short_description: Drain this host's NodeManager, or return it
description:
  - Private to this collection. It runs on the node, as root.
  - The user in O(access) must be one of YARN's administrators.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.draining, gpufleet.cluster.yarn_access]
options:
  aliases: {description: The names that YARN may know this host by., type: list, elements: str, required: true}
  unit: {description: The NodeManager's systemd unit., type: str}
  cloudera:
    description: Stop and start the NodeManager through Cloudera Manager, not systemd.
    type: dict
    suboptions:
      url: {description: Its address., type: str, required: true}
      username: {description: Who logs in., type: str, required: true}
      password: {description: Their password., type: str, required: true}
      ca_cert: {description: The authorities to trust as PEM text., type: str}
      cluster: {description: The cluster's name., type: str}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._cdp_gpu import client
from ..module_utils._cdp_gpu.cluster import Yarn
from ..module_utils._cdp_gpu.drain import UnderCloudera
from ..module_utils._core import drain as draining
from ..module_utils._core.report import Problem, Refusal, finish, reporting
from ..module_utils._yarn_gpu import access, installation
from ..module_utils._yarn_gpu.drain import UnderSystemd


def converge(module: Any, managers: Any) -> "dict[str, Any]":
    asked = module.params
    hadoop = installation.find(asked["access"])
    node = (managers, asked["aliases"], hadoop)
    if asked["cloudera"]:
        with client.opened(asked["cloudera"]) as manager:
            service = Yarn(manager.connect(), asked["cloudera"]["cluster"])
            return draining.converge(UnderCloudera(service, *node), asked)
    unit = hadoop.unit("nodemanager", asked["unit"])
    if not unit:
        cause = "No systemd unit of its own runs this NodeManager, so it cannot be kept stopped."
        raise Refusal(Problem("drain_failed", cause, "Give it one, or set yarn_gpu_nodemanager_unit."))
    return draining.converge(UnderSystemd(module, unit, *node), asked)


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **draining.ARGUMENTS,
            "access": access.OPTION,
            "aliases": {"type": "list", "elements": "str", "required": True},
            "unit": {},
            "cloudera": {"type": "dict", "options": client.ARGUMENTS},
        }
    )
    with reporting(module), access.resource_managers(module.params["access"]) as managers:
        finish(module, converge(module, managers))


if __name__ == "__main__":
    main()
