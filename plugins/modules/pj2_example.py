#!/usr/bin/python
"""Runs one of PJ2's example programs."""

DOCUMENTATION = r"""
module: pj2_example
short_description: Run a PJ2 example with as many cores as the cluster's largest node has
description:
  - Private to this collection.
author: The gpufleet maintainers
options:
  label:
    description: The example's set.
    type: str
    required: true
  program:
    description: Its class.
    type: str
    required: true
  arguments:
    description: Its arguments.
    type: str
    required: true
  parallel:
    description: It can use more than one core.
    type: bool
    default: false
  gpus:
    description: The GPUs that it needs on one node.
    type: int
    default: 0
  local:
    description: Run it on this host, without the Tracker.
    type: bool
    default: false
  seconds:
    description: The deadline, time in the queue included.
    type: int
    required: true
"""

RETURN = r"""
line: {description: 'Where it ran, how long it took and its last line.', returned: success, type: str}
lines: {description: All that it printed., returned: when it ran, type: list, elements: str}
"""

import os

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._pj2.proof import run_example


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **{name: {"required": True} for name in ("label", "program", "arguments")},
            **{name: {"type": "bool", "default": False} for name in ("parallel", "local")},
            "gpus": {"type": "int", "default": 0},
            "seconds": {"type": "int", "required": True},
        }
    )
    with reporting(module):
        outcome, values = run_example(module.params, len(os.sched_getaffinity(0)))
        finish(module, outcome, **values)


if __name__ == "__main__":
    main()
