#!/usr/bin/python
"""The closing jobs of a PJ2 cluster."""

DOCUMENTATION = r"""
module: pj2_proof
short_description: Run a job on every idle PJ2 node and its GPUs, and one across nodes
description:
  - Private to this collection.
author: The gpufleet maintainers
options:
  url:
    description: The Tracker's web address.
    type: str
    required: true
  seconds:
    description: The deadline.
    type: int
    required: true
  node:
    description: Prove this node alone.
    type: str
  drained:
    description: This host is O(node) and has left the Tracker, so the job runs here without it.
    type: bool
    default: false
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._pj2.proof import ClosingJobs


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "url": {"required": True},
            "seconds": {"type": "int", "required": True},
            "node": {},
            "drained": {"type": "bool", "default": False},
        }
    )
    jobs, node = ClosingJobs(module.params["url"], module.params["seconds"]), module.params["node"]
    with reporting(module):
        finish(module, jobs.without_tracker(node) if module.params["drained"] else jobs.run(node))


if __name__ == "__main__":
    main()
