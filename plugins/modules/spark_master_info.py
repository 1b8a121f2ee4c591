#!/usr/bin/python
"""Reads a Spark master, and waits for its workers."""

DOCUMENTATION = r"""
module: spark_master_info
short_description: Read a standalone Spark master's workers and applications
description:
  - Private to this collection.
author: The gpufleet maintainers
options:
  url:
    description: The master's web address.
    type: str
    required: true
  names:
    description: The name to report for each worker's address.
    type: dict
    default: {}
  expect:
    description: Workers to wait for, by name.
    type: list
    elements: str
    default: []
  gpus:
    description: How many GPUs some of O(expect) must offer, by name.
    type: dict
    default: {}
  head_failed:
    description: The master's host has failed in this run, so do not wait for the master to start.
    type: bool
    default: false
  seconds:
    description: How long to wait for the master and for O(expect).
    type: int
    default: 0
  may_be_down:
    description: A master that does not answer is no failure.
    type: bool
    default: false
"""

RETURN = r"""
idle:
  description: The master has no application. False if it does not answer.
  returned: success
  type: bool
lacking:
  description: The problems of each of O(expect) that fell short in the end. They do not fail this task.
  returned: if the master answers
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import Refusal, finish, reporting, result
from ..module_utils._core.scheduler import NodesLacking, Reading, wait_for_nodes
from ..module_utils._spark import scheduler as spark

REMEDY = "See `journalctl -u gpufleet-spark-worker` on it, and check that it can reach the master's port."


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "url": {"required": True},
            "names": {"type": "dict", "default": {}},
            "expect": {"type": "list", "elements": "str", "default": []},
            "gpus": {"type": "dict", "default": {}},
            "head_failed": {"type": "bool", "default": False},
            "seconds": {"type": "int", "default": 0},
            "may_be_down": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    asked = module.params

    def read() -> Reading:
        return spark.parse(spark.fetch(asked["url"]), asked["names"])

    with reporting(module):
        try:
            waiting = (asked["expect"], asked["gpus"], REMEDY, asked["seconds"], asked["head_failed"])
            reading, lacking = wait_for_nodes(read, *waiting), {}
        except NodesLacking as shortfall:
            reading, lacking = shortfall.reading, shortfall.by_node
        except Refusal:
            if asked["may_be_down"]:
                # Jobs outlive their master, so with none to ask, the cluster does not count as idle.
                module.exit_json(changed=False, idle=False)
            raise
        finish(module, result(scheduler=reading.as_fact()), idle=not reading.jobs, lacking=lacking)


if __name__ == "__main__":
    main()
