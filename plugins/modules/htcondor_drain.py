#!/usr/bin/python
"""Takes a machine out of its pool, or returns it."""

DOCUMENTATION = r"""
module: htcondor_drain
short_description: Drain this HTCondor machine, or return it to service
description:
  - Private to this collection. Jobs that it ends return to the queue.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.draining]
options:
  name:
    description: This host's name in the inventory.
    type: str
    required: true
  accept_proof_job:
    description: Start the drained machine's daemon, so that it can take gpufleet's own job and no other.
    type: bool
    default: false
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core import drain as draining
from ..module_utils._core.report import finish, reporting
from ..module_utils._htcondor.drain import Machine


def main() -> None:
    ours = {"name": {"required": True}, "accept_proof_job": {"type": "bool", "default": False}}
    module = AnsibleModule(argument_spec={**ours, **draining.ARGUMENTS})
    with reporting(module):
        machine = Machine(module)
        if module.params["accept_proof_job"]:
            machine.start()
            module.exit_json(changed=True)
        finish(module, draining.converge(machine, module.params))


if __name__ == "__main__":
    main()
