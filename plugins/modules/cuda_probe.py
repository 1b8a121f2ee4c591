#!/usr/bin/python
"""Runs a kernel on each of a host's idle GPUs."""

DOCUMENTATION = r"""
module: cuda_probe
short_description: Run a kernel on every idle NVIDIA GPU and measure its bandwidths
description:
  - Needs only the driver's C(libcuda), and no CUDA toolkit or compiler.
  - Each GPU gets a child process with a deadline, so a hung GPU cannot hang the run.
  - A busy or nearly full GPU is skipped without being opened. Of a GPU split by MIG, the first instance is tested.
  - It tests all of the host's GPUs, whatever E(CUDA_VISIBLE_DEVICES) says.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.nvidia_smi]
"""

EXAMPLES = r"""
- name: Prove that the GPUs compute
  gpufleet.cluster.cuda_probe:
  register: probe

- name: Expect the speed of PCIe 4 x16
  ansible.builtin.assert:
    that: item.h2d_gb_s > 20
  loop: "{{ probe.gpus | selectattr('status', '==', 'passed') }}"
"""

RETURN = r"""
gpus:
  description: An entry per GPU. Only one that passed has bandwidths.
  returned: always
  type: list
  elements: dict
  contains:
    index: {description: The number that C(nvidia-smi -i) takes., type: int}
    uuid: {description: The GPU's lasting name., type: str}
    name: {description: The model., type: str}
    memory_total_mib: {description: The whole GPU's memory., type: int}
    driver_version: {description: The driver's version., type: str}
    status: {description: "V(passed), V(failed) or V(skipped).", type: str}
    reason: {description: Why it failed or was skipped., type: str}
    correct: {description: Whether it computed the right result; null if it was skipped., type: bool}
    h2d_gb_s: {description: GB/s from pinned host memory to the GPU., type: float}
    d2h_gb_s: {description: GB/s from the GPU to pinned host memory., type: float}
    d2d_gb_s: {description: GB/s within the GPU. Bytes read and bytes written both count., type: float}
    copy_mib: {description: The size of each timed copy., type: int}
    seconds: {description: The time spent on this GPU., type: float}
problems:
  description: The faults, each with C(code), C(cause) and C(remedy).
  returned: always
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import Refusal, finish, result
from ..module_utils._gpu import nvidia_smi, probe


def main() -> None:
    module = AnsibleModule(argument_spec=nvidia_smi.ARGUMENTS, supports_check_mode=True)
    executable, timeout = module.params["executable"], module.params["timeout"]
    try:
        rows, problems = probe.probe(nvidia_smi.read(executable, timeout), executable, timeout)
    except Refusal as refusal:
        rows, problems = [], list(refusal.problems)
    outcome = result(problems=problems, gpus=rows)
    finish(module, outcome, problems=outcome["gpufleet"]["problems"], gpus=rows)


if __name__ == "__main__":
    main()
