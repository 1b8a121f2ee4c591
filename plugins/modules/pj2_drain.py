#!/usr/bin/python
"""Drains a PJ2 node, or returns it."""

DOCUMENTATION = r"""
module: pj2_drain
short_description: Stop a Launcher and wait for its tasks, or start it again
description:
  - Private to this collection.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.draining]
options:
  url:
    description: The Tracker's web address.
    type: str
    required: true
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core import drain as draining
from ..module_utils._core.report import finish, reporting
from ..module_utils._pj2.drain import LauncherControl


def main() -> None:
    module = AnsibleModule(argument_spec={"url": {"required": True}, **draining.ARGUMENTS})
    with reporting(module):
        finish(module, draining.converge(LauncherControl(module, module.params["url"]), module.params))


if __name__ == "__main__":
    main()
