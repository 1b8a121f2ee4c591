#!/usr/bin/python
"""The node's half of the action `lock`."""

DOCUMENTATION = r"""
module: lock
short_description: Keep two runs from changing one host at once
description:
  - Private to this collection. Takes or releases a lease that names the run which holds it.
  - A lease is taken over once its holder is known to be dead, which only the holder's own controller can know.
    From any other controller, it is taken over after C(gpufleet_lock_minutes), or with C(gpufleet_break_lock).
  - It reports no change, and does nothing in check mode.
author: The gpufleet maintainers
options:
  state:
    description:
      - Whether this run takes the lease or gives it up.
      - V(uncontested) follows V(held). If another run holds any of the hosts, it gives this one up too, and fails.
      - V(suspended) gives it up until the host's next survey in this run.
      - V(listed) changes nothing. It gives the hosts that are C(held), and those C(expiring) too soon for a drain.
    type: str
    choices: [held, uncontested, released, suspended, listed]
    required: true
  drains:
    description: In a run that drains nodes, how many waits of C(gpufleet_drain_seconds) the lease must outlast.
    type: int
    default: 1
  path:
    description: The lease's file. It must outlast a reboot.
    type: path
    default: /var/lib/gpufleet/lock
  holder:
    description: This run. The action plugin supplies it.
    type: dict
    required: true
  seconds:
    description: How long the lease lasts. The action plugin supplies it.
    type: int
    required: true
  replacing:
    description: A holder whose lease is taken over. The action plugin supplies it.
    type: dict
"""

RETURN = r"""
other:
  description: Another run's lease, with its C(holder), and its C(age) and the time C(left) in seconds.
  returned: when another run holds the host
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core import lease
from ..module_utils._core.report import Problem, Refusal, reporting


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "state": {"required": True, "choices": ["held", "released"]},
            "path": {"type": "path", "default": lease.PATH},
            "holder": {"type": "dict", "required": True},
            "seconds": {"type": "int", "required": True},
            "replacing": {"type": "dict"},
        }
    )
    path, holder = module.params["path"], module.params["holder"]
    with reporting(module):
        try:
            if module.params["state"] == "held":
                other = lease.take(path, holder, module.params["seconds"], module.params["replacing"])
            else:
                other = lease.release(path, holder)
        except OSError as error:
            cause = f"The lock {path} cannot be written: {error.strerror}."
            raise Refusal(Problem("lock_unwritable", cause, "Run as root, with room on the disk.")) from error
    module.exit_json(changed=False, other=other)


if __name__ == "__main__":
    main()
