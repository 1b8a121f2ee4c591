#!/usr/bin/python
"""Reads a pool, and waits for its machines."""

DOCUMENTATION = r"""
module: htcondor_info
short_description: Read an HTCondor pool's machines and jobs
description:
  - Private to this collection.
author: The gpufleet maintainers
options:
  gpus:
    description: Machines that must be in the pool, by name, each with the number of GPUs that it must offer.
    type: dict
    default: {}
  head_failed:
    description: The manager's host has failed in this run, so do not wait for the manager to start.
    type: bool
    default: false
  seconds:
    description: How long to wait for the pool and for O(gpus).
    type: int
    default: 0
  jobs:
    description: Ask every submit host for its jobs too.
    type: bool
    default: false
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting, result
from ..module_utils._core.scheduler import wait_for_nodes
from ..module_utils._htcondor import scheduler as htcondor

REMEDY = "See /var/log/condor/StartLog on it, and what condor_gpu_discovery finds there."


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "gpus": {"type": "dict", "default": {}},
            "head_failed": {"type": "bool", "default": False},
            "seconds": {"type": "int", "default": 0},
            "jobs": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    asked = module.params
    with reporting(module):
        gpus = asked["gpus"]
        reading = wait_for_nodes(
            lambda: htcondor.read(asked["jobs"]), gpus, gpus, REMEDY, asked["seconds"], asked["head_failed"]
        )
        finish(module, result(scheduler=reading.as_fact()))


if __name__ == "__main__":
    main()
