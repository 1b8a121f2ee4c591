#!/usr/bin/python
"""Reads a host's NVIDIA GPUs."""

DOCUMENTATION = r"""
module: nvidia_smi_info
short_description: Read a host's NVIDIA GPUs and driver version
description:
  - Makes one C(nvidia-smi -q -x) call, and reads the output of drivers from 384 on, up to 16 MiB of it.
  - It fails only if there is no reading. M(gpufleet.cluster.nvidia_smi_validate) judges one.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.nvidia_smi]
"""

EXAMPLES = r"""
- name: Read the GPUs
  gpufleet.cluster.nvidia_smi_info:
  register: nvidia

- name: Show their names
  ansible.builtin.debug:
    msg: "{{ nvidia.gpus | map(attribute='name') }}"
"""

RETURN = r"""
driver_version: {description: The driver's version., returned: success, type: str, sample: "580.178.04"}
max_cuda_version:
  description: The newest CUDA that the driver supports, or null. It says nothing of an installed toolkit.
  returned: success
  type: str
  sample: "13.0"
attached_gpus: {description: The number of GPUs that the driver counts., returned: success, type: int}
problems:
  description: Why there is no reading, as C(code), C(cause) and C(remedy).
  returned: always
  type: list
  elements: dict
gpus:
  description: The GPUs, in the order of C(nvidia-smi). A value that a GPU does not report is null.
  returned: success
  type: list
  elements: dict
  contains:
    index: {description: The number that C(nvidia-smi -i) takes., type: int}
    uuid: {description: The GPU's lasting name., type: str}
    name: {description: The model., type: str, sample: NVIDIA H100 80GB HBM3}
    architecture: {description: The chip's generation., type: str, sample: Hopper}
    minor_number: {description: The N of C(/dev/nvidiaN). It need not equal the index., type: int}
    pci_address: {description: As in C(/sys/bus/pci/devices)., type: str, sample: "0000:3b:00.0"}
    pci_device_id: {description: Four hexadecimal digits., type: str, sample: "2330"}
    pcie_width: {description: Lanes in use., type: int}
    pcie_max_width: {description: Lanes possible., type: int}
    memory_total_mib: {description: The whole GPU's memory., type: int}
    memory_used_mib: {description: Memory in use., type: int}
    memory_free_mib: {description: Memory left., type: int}
    utilization_percent: {description: The recent share of time in which a kernel ran., type: int}
    temperature_c: {description: The chip's temperature., type: int}
    persistence_mode: {description: Whether the driver keeps the GPU initialised., type: bool}
    compute_mode: {description: Who may compute on it., type: str, sample: Exclusive_Process}
    virtualization_mode: {description: How a virtual machine gets it., type: str, sample: Pass-Through}
    mig_enabled: {description: Whether it is split into MIG instances., type: bool}
    mig_devices:
      description: Each with C(gpu_instance_id), C(compute_instance_id) and C(memory_total_mib).
      type: list
      elements: dict
    processes:
      description: Each with C(pid), C(name), C(type), C(memory_mib) and C(compute), which is false for graphics alone.
      type: list
      elements: dict
    lost: {description: Whether it has stopped answering., type: bool}
    ecc_uncorrectable: {description: Uncorrectable memory errors since the driver was loaded., type: int}
    ecc_uncorrectable_lifetime: {description: Uncorrectable memory errors ever., type: int}
    remap_failed: {description: Whether faulty memory could not be taken out of use., type: bool}
    remap_pending: {description: Whether faulty memory will be taken out of use at the next reset., type: bool}
    clock_reasons: {description: Why its clocks are lowered., type: list, elements: str, sample: [gpu_idle]}
    fabric_state: {description: How far it is in joining the NVLink fabric., type: str, sample: Completed}
    fabric_status: {description: How that ended., type: str, sample: Success}
    recovery_action: {description: What the driver asks for after a fault., type: str, sample: Reset}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import Refusal, finish, result
from ..module_utils._gpu import nvidia_smi


def main() -> None:
    module = AnsibleModule(argument_spec=nvidia_smi.ARGUMENTS, supports_check_mode=True)
    try:
        reading, outcome = nvidia_smi.read(module.params["executable"], module.params["timeout"]), result()
    except Refusal as refusal:
        reading, outcome = nvidia_smi.NO_READING, result(problems=refusal.problems)
    finish(module, outcome, problems=outcome["gpufleet"]["problems"], **reading)


if __name__ == "__main__":
    main()
