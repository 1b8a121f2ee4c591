#!/usr/bin/python
"""The closing job of a Spark cluster."""

DOCUMENTATION = r"""
module: spark_proof
short_description: Run a job that must have tasks on every idle Spark worker
description:
  - Private to this collection. It runs on the master, and takes one core of each worker that has room.
author: The gpufleet maintainers
options:
  url:
    description: The master's web address.
    type: str
    required: true
  names:
    description: The name to report for each worker's address.
    type: dict
    required: true
  source:
    description: The text of C(CountPrimes.java).
    type: str
    required: true
  user:
    description: Who submits the job.
    type: str
    required: true
  seconds:
    description: The deadline.
    type: int
    required: true
  drained:
    description: The address of this host, a drained worker, to run the job here alone.
    type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._spark.proof import prove, try_alone


def main() -> None:
    kinds = {"url": "str", "names": "dict", "source": "str", "user": "str", "seconds": "int"}
    options = {name: {"type": kind, "required": True} for name, kind in kinds.items()}
    module = AnsibleModule(argument_spec={**options, "drained": {}})
    with reporting(module):
        finish(module, (try_alone if module.params["drained"] else prove)(module.params))


if __name__ == "__main__":
    main()
