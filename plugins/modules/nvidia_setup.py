#!/usr/bin/python
"""The acting steps of the role nvidia_driver."""

DOCUMENTATION = r"""
module: nvidia_setup
short_description: Inspect, download, install, configure or remove the NVIDIA driver
description:
  - Private to this collection. The role's plan decides whether a step is needed, and the action plugin supplies
    O(request) from the role's planner.
  - Package transactions are simulated first. One that would install a kernel or another driver version, or remove
    other software, is refused.
author: The gpufleet maintainers
options:
  step:
    description: What to do. Only V(inspect) runs in check mode.
    type: str
    required: true
    choices: [inspect, download, install, configure, remove]
  request:
    description: What the planner wants of the step.
    type: dict
    required: true
  runfile:
    description: A verified runfile on the node, for V(install) to run.
    type: path
  lock_seconds:
    description: How long to wait for another package manager.
    type: int
    required: true
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import MASKED, Refusal, finish, reporting, result
from ..module_utils._nvidia_driver.steps import Setup


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["inspect", "download", "install", "configure", "remove"]},
            "request": {"type": "dict", "required": True},
            "runfile": {"type": "path"},
            "lock_seconds": {"type": "int", "required": True},
            **MASKED,
        },
        supports_check_mode=True,
    )
    if module.check_mode and module.params["step"] != "inspect":
        module.exit_json(changed=False, skipped=True)
    setup = Setup(module)
    with reporting(module):
        try:
            setup.run(module.params["step"])
        except Refusal as refusal:  # What was changed before the failure is reported with it.
            finish(module, result(setup.changes, problems=refusal.problems))
    finish(module, result(setup.changes), **setup.values)


if __name__ == "__main__":
    main()
