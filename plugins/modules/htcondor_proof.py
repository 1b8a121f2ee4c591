#!/usr/bin/python
"""The closing job of an HTCondor pool."""

DOCUMENTATION = r"""
module: htcondor_proof
short_description: Run a job on every idle machine of an HTCondor pool
description:
  - Private to this collection. It runs on a submit host.
author: The gpufleet maintainers
options:
  folder:
    description: Where users keep their work. The job is submitted from a folder in it.
    type: path
    required: true
  seconds:
    description: The deadline.
    type: int
    required: true
  drained:
    description: Run it on this machine alone, which gpufleet has drained.
    type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._htcondor.proof import prove


def main() -> None:
    options = {
        "folder": {"type": "path", "required": True},
        "seconds": {"type": "int", "required": True},
        "drained": {},
    }
    module = AnsibleModule(argument_spec=options)
    with reporting(module):
        finish(module, prove(module.params))


if __name__ == "__main__":
    main()
