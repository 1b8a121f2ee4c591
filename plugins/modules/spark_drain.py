#!/usr/bin/python
"""Takes a Spark worker out of service, or returns it."""

DOCUMENTATION = r"""
module: spark_drain
short_description: Drain this host's Spark worker, or return it to service
description:
  - Private to this collection. It needs Spark 3.1 or later.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.draining]
options:
  url:
    description: The master's web address.
    type: str
    required: true
  address:
    description: The worker's address.
    type: str
    required: true
  web_port:
    description: The port of the worker's web page.
    type: int
    required: true
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core import drain as draining
from ..module_utils._core.report import finish, reporting
from ..module_utils._spark.drain import Worker


def main() -> None:
    ours = {"url": {"required": True}, "address": {"required": True}, "web_port": {"type": "int", "required": True}}
    module = AnsibleModule(argument_spec={**ours, **draining.ARGUMENTS})
    with reporting(module):
        finish(module, draining.converge(Worker(module), module.params))


if __name__ == "__main__":
    main()
