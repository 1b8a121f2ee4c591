#!/usr/bin/python
"""The smoke query of the RAPIDS plugin."""

DOCUMENTATION = r"""
module: rapids_proof
short_description: Run a query whose executed plan must have GPU operators
description:
  - Private to this collection. It starts the query as users do, through the GPU command that the role C(rapids) wrote.
author: The gpufleet maintainers
options:
  source:
    description: The text of C(SmokeQuery.scala).
    type: str
    required: true
  user:
    description: Who submits the query. By default, the user that Ansible logged in as.
    type: str
  seconds:
    description: The deadline.
    type: int
    required: true
  master:
    description:
      - A standalone master's web address as C(url), and the name to report for each worker's address as C(names).
      - With it, the query must have tasks on every idle GPU worker.
    type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._rapids.proof import prove


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "source": {"required": True},
            "user": {},
            "seconds": {"type": "int", "required": True},
            "master": {"type": "dict"},
        }
    )
    with reporting(module):
        finish(module, prove(module))


if __name__ == "__main__":
    main()
