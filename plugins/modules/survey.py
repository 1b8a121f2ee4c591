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
  key:
    description: This run's key for the fingerprints of files and secrets.
    type: str
"""

from importlib import import_module
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import reporting


def _ship() -> None:
    """Never called. Ansible sends a node the files that it sees imported; only those asked for are loaded."""
    from ..module_utils._cdp_gpu import collect as cdp_gpu  # noqa: F401
    from ..module_utils._core.collectors import (  # noqa: F401
        accounts,
        commands,
        daemons,
        firewall,
        folders,
        lease,
        managed,
        os,
        upgrade,
    )
    from ..module_utils._cuda import collect as cuda  # noqa: F401
    from ..module_utils._cuda_workspace import collect as cuda_workspace  # noqa: F401
    from ..module_utils._gpu import collect as gpus  # noqa: F401
    from ..module_utils._gpu_validate import collect as gpu_validate  # noqa: F401
    from ..module_utils._htcondor import collect as htcondor  # noqa: F401
    from ..module_utils._jdk import collect as jdk  # noqa: F401
    from ..module_utils._nvidia_driver import collect as nvidia_driver  # noqa: F401
    from ..module_utils._pj2 import collect as pj2  # noqa: F401
    from ..module_utils._pj2_launcher import collect as pj2_launcher  # noqa: F401
    from ..module_utils._pj2_tracker import collect as pj2_tracker  # noqa: F401
    from ..module_utils._rapids import collect as rapids  # noqa: F401
    from ..module_utils._spark import collect as spark  # noqa: F401
    from ..module_utils._yarn_gpu import collect as yarn_gpu  # noqa: F401


def _collector(name: str) -> Any:
    """`NAME` or `NAME.FUNCTION`, in a component's own `collect.py` or among the shared collectors."""
    source, _, function = name.partition(".")
    try:
        found = import_module("..module_utils._{}.collect".format("gpu" if source == "gpus" else source), __package__)
    except ModuleNotFoundError:
        found = import_module(f"..module_utils._core.collectors.{source}", __package__)
    return getattr(found, function or "collect")


def main() -> None:
    options = {"collect": {"type": "dict", "required": True}, "key": {"no_log": True}}
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    with reporting(module):
        survey = {name: _collector(name)(module, **arguments) for name, arguments in module.params["collect"].items()}
        module.exit_json(changed=False, survey=survey)


if __name__ == "__main__":
    main()
