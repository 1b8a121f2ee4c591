#!/usr/bin/python
"""Reads a host's state in one call."""

DOCUMENTATION = r"""
module: survey
short_description: Read the state that gpufleet's roles plan from
description:
  - Private to this collection. It changes nothing and decides nothing.
  - Tasks give O(roles) or O(targets); the action plugin turns those into O(collect).
author: The gpufleet maintainers
options:
  roles:
    description: Survey what these roles need.
    type: list
    elements: str
  targets:
    description: Survey what all of the host's roles in these targets need.
    type: list
    elements: str
  fresh:
    description: Never reuse an earlier survey.
    type: bool
  collect:
    description: Collector names, each with its arguments.
    type: dict
"""

from importlib import import_module

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import collectors
from ..module_utils._report import reporting


def _ship() -> None:
    """Never called. Ansible sends a node the files that it sees imported; only those asked for are loaded."""
    from ..module_utils.collectors import (  # noqa: F401
        accounts,
        cdp_gpu,
        commands,
        cuda,
        cuda_workspace,
        daemons,
        firewall,
        folders,
        gpus,
        htcondor,
        jdk,
        nvidia_driver,
        os,
        pj2,
        pj2_launcher,
        pj2_tracker,
        rapids,
        spark,
        upgrade,
        yarn_gpu,
    )


def main() -> None:
    module = AnsibleModule(argument_spec={"collect": {"type": "dict", "required": True}}, supports_check_mode=True)
    with reporting(module):
        survey = {
            name: import_module(f"{collectors.__name__}.{name}").collect(module, **arguments)
            for name, arguments in module.params["collect"].items()
        }
        module.exit_json(changed=False, survey=survey)


if __name__ == "__main__":
    main()
