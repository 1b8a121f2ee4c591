#!/usr/bin/python
"""Turns GPU scheduling on or off in Cloudera Manager."""

DOCUMENTATION = r"""
module: cloudera_yarn_gpu
short_description: Turn GPU scheduling on or off for hosts of a Cloudera cluster
description:
  - Turns cgroups on for every NodeManager host of the cluster and for YARN, and moves the GPU hosts to a copy of their
    role group in which GPU usage is on.
  - It reads everything and refuses before its first write. YARN can start after each write, and the next run completes
    one that was interrupted.
  - Earlier values are kept as tags in Cloudera Manager, and go back when the last GPU host is absent.
author: The gpufleet maintainers
notes:
  - Supports check and diff mode, in which it sends only GET requests.
options:
  url:
    description:
      - Cloudera Manager's address, or a Knox address that ends in C(cdp-proxy-api). Add C(/api/v41) to pin a version.
      - The certificate is always verified, and no redirect is followed with the password.
    type: str
    required: true
  username: {description: A Full or Cluster Administrator., type: str, required: true}
  password: {description: That user's password., type: str, required: true}
  ca_cert: {description: 'The authorities to trust, as PEM text, in place of the system''s.', type: str}
  cluster: {description: The cluster's name or display name. It is needed if there are several., type: str}
  hosts:
    description: Some NodeManager hosts. One that is not listed is never moved.
    type: list
    elements: dict
    required: true
    suboptions:
      name: {description: The host's name., type: str, required: true}
      aliases:
        description: Names and addresses that Cloudera Manager may know it by, in place of its name.
        type: list
        elements: str
      state: {description: Whether it offers its GPUs., type: str, choices: [present, absent], default: present}
      gpus: {description: How many GPUs it has. A host with none stays in its role group., type: int, required: true}
      nvidia_smi: {description: The path of its C(nvidia-smi)., type: str, default: /usr/bin/nvidia-smi}
      cgroup_v1: {description: It has the cgroup v1 controllers., type: bool, default: true}
      may_reboot: {description: The caller can switch it to cgroup v1., type: bool, default: false}
      drained: {description: Its NodeManager is stopped on purpose., type: bool, default: false}
  accept_nobody:
    description: Accept that, without Kerberos, all jobs come to run as the user C(nobody).
    type: bool
    default: false
  restart:
    description: Restart YARN's stale roles and deploy client configuration, if this module's changes wait for that.
    type: bool
    default: false
  batch_size: {description: How many NodeManagers restart at once., type: int, default: 1}
  seconds: {description: How long one of Cloudera Manager's commands may take., type: int, default: 7200}
"""

EXAMPLES = r"""
- name: Offer two hosts' GPUs to YARN
  gpufleet.cluster.cloudera_yarn_gpu:
    url: https://cm.example.org:7183
    username: admin
    password: "{{ vault_cm_password }}"
    hosts:
      - {name: gpu1.example.org, gpus: 4}
      - {name: gpu2.example.org, gpus: 4}
  delegate_to: localhost
  run_once: true
"""

RETURN = r"""
expected:
  description: The GPUs that each host should offer now, by its name in Cloudera Manager. Empty until YARN restarts.
  returned: always
  type: dict
switch_cgroups:
  description: Its keys are the hosts that must first be switched to cgroup v1. If there are any, nothing was written.
  returned: always
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._cdp_gpu import client
from ..module_utils._cdp_gpu.converge import Convergence
from ..module_utils._core.report import finish, reporting

OFF = {"type": "bool", "default": False}
HOST = {
    "name": {"required": True},
    "aliases": {"type": "list", "elements": "str"},
    "state": {"choices": ["present", "absent"], "default": "present"},
    "gpus": {"type": "int", "required": True},
    "nvidia_smi": {"default": "/usr/bin/nvidia-smi"},
    "cgroup_v1": {"type": "bool", "default": True},
    "may_reboot": OFF,
    "drained": OFF,
}
ARGUMENTS = {
    **client.ARGUMENTS,
    "hosts": {"type": "list", "elements": "dict", "required": True, "options": HOST},
    "accept_nobody": OFF,
    "restart": OFF,
    "batch_size": {"type": "int", "default": 1},
    "seconds": {"type": "int", "default": 7200},
}


def main() -> None:
    module = AnsibleModule(argument_spec=ARGUMENTS, supports_check_mode=True)
    with reporting(module), client.opened(module.params) as manager:
        outcome, values = Convergence(manager, module.params, module.check_mode).run()
        finish(module, outcome, **values)


if __name__ == "__main__":
    main()
