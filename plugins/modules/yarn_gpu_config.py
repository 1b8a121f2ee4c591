#!/usr/bin/python
"""Edits an Apache Hadoop's files for GPU scheduling."""

DOCUMENTATION = r"""
module: yarn_gpu_config
short_description: Set Apache YARN's files up for GPU scheduling, or undo that
description:
  - Private to this collection. It restarts nothing.
author: The gpufleet maintainers
options:
  state: {description: Whether the settings are wanted., type: str, choices: [present, absent], default: present}
  home: {description: Hadoop's folder., type: path}
  conf_dir: {description: The folder of C(yarn-site.xml)., type: path}
  yarn_user: {description: The user that runs the daemons., type: str, default: yarn}
  gpus: {description: How many GPUs this host's NodeManager has; 0 on any other host., type: int, default: 0}
  nvidia_smi: {description: The path of C(nvidia-smi)., type: path, default: /usr/bin/nvidia-smi}
  devices_cgroup: {description: Where the devices controller is mounted., type: path}
  accept_nobody: {description: Jobs may come to run as one local user., type: bool, default: false}
  resourcemanager_unit: {description: The ResourceManager's systemd unit., type: str}
  nodemanager_unit: {description: The NodeManager's systemd unit., type: str}
  restart: {description: The caller will restart the units that this returns., type: bool, default: false}
"""

RETURN = r"""
restart: {description: The unit of each daemon that the caller is to restart., returned: success, type: dict}
stale: {description: The daemons whose restart stays pending., returned: success, type: list, elements: str}
gpus: {description: How many GPUs the NodeManager will offer., returned: success, type: int}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import finish, reporting
from ..module_utils._yarn_gpu import installation
from ..module_utils._yarn_gpu.converge import Convergence


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **installation.ARGUMENTS,
            "state": {"choices": ["present", "absent"], "default": "present"},
            "gpus": {"type": "int", "default": 0},
            "nvidia_smi": {"type": "path", "default": "/usr/bin/nvidia-smi"},
            "devices_cgroup": {"type": "path"},
            "accept_nobody": {"type": "bool", "default": False},
            "resourcemanager_unit": {},
            "nodemanager_unit": {},
            "restart": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    with reporting(module):
        outcome, values = Convergence(module).run()
        finish(module, outcome, **values)


if __name__ == "__main__":
    main()
