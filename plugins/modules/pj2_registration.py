#!/usr/bin/python
"""Makes a host a node of a Parallel Java 2 cluster, or takes it out."""

DOCUMENTATION = r"""
module: pj2_registration
short_description: Register this host with a Parallel Java 2 Tracker, or remove it
description:
  - Runs as root on the node, and drives the Launcher that the role C(pj2_launcher) installed there.
  - V(present) ends when the Tracker lists a fresh registration with O(cores) and O(gpus). A node that is FAILED,
    that is listed without a Launcher, or whose Launcher has lost the Tracker, is registered again.
  - A name that another host holds is refused, for V(absent) too.
  - A node that was drained stays drained, and returns with these values when it is resumed.
  - It supports check mode, which waits for nothing, and diff mode.
author: The gpufleet maintainers
options:
  url:
    description: The Tracker's web address, such as V(http://10.0.0.5:8080).
    type: str
    required: true
  name:
    description: The node's name, of letters, digits, C(.), C(_) and C(-).
    type: str
    required: true
  cores:
    description: The cores to offer. By default, all.
    type: int
  gpus:
    description: The GPUs to offer. By default, all that the role C(pj2) found usable; more are refused.
    type: int
  state:
    description: Whether the node is to be in the cluster, now and after a reboot.
    type: str
    choices: [present, absent]
    default: present
  wait:
    description: Seconds to wait for the node's running and queued tasks before it is restarted or removed.
    type: int
    default: 3600
  when_busy:
    description:
      - What to do if there are still tasks after O(wait).
      - V(fail) and V(defer) leave the node as it was, and V(defer) reports a pending restart. V(kill) ends the tasks.
    type: str
    choices: [fail, defer, kill]
    default: fail
  timeout:
    description: Seconds to wait for the Tracker to list the node.
    type: int
    default: 120
"""

EXAMPLES = r"""
- name: Keep two cores for other work
  gpufleet.cluster.pj2_registration:
    url: http://10.0.0.5:8080
    name: node3
    cores: 6

- name: Leave once the node's tasks have ended
  gpufleet.cluster.pj2_registration:
    url: http://10.0.0.5:8080
    name: node3
    state: absent
"""

RETURN = r"""
node:
  description: The node as the Tracker sees it at the end, in the form of M(gpufleet.cluster.pj2_tracker_info), or null.
  returned: success
  type: dict
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._pj2 import scheduler as pj2
from ..module_utils._pj2.launcher import Launcher
from ..module_utils._pj2.registration import Registration


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "url": {"required": True},
            "name": {"required": True},
            "cores": {"type": "int"},
            "gpus": {"type": "int"},
            "state": {"choices": ["present", "absent"], "default": "present"},
            "wait": {"type": "int", "default": 3600},
            "when_busy": {"choices": ["fail", "defer", "kill"], "default": "fail"},
            "timeout": {"type": "int", "default": 120},
        },
        supports_check_mode=True,
    )
    asked = module.params
    with reporting(module):
        registration = Registration(asked, Launcher(module, asked["url"]), module.check_mode)
        outcome = registration.present() if asked["state"] == "present" else registration.absent()
        changes = outcome["gpufleet"]["changes"]
        diff = {side: {change["what"]: change[side] for change in changes} for side in ("before", "after")}
        node = pj2.read(asked["url"]).node(asked["name"])
        finish(module, outcome, node=node and dict(node._asdict()), diff=diff)


if __name__ == "__main__":
    main()
