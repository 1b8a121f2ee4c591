#!/usr/bin/python
"""Fails unless a host's NVIDIA GPUs are healthy and as asked for."""

DOCUMENTATION = r"""
module: nvidia_smi_validate
short_description: Check that a host's NVIDIA GPUs are healthy and as asked for
description:
  - Checks the count against the request and the PCI bus, the model, memory, driver version, ECC, remapped rows,
    slowdown, PCIe width, NVLink fabric, Xid errors since boot, and that the next-boot kernel has a module.
  - Reports every fault that it finds, each with a cause and a remedy.
author: The gpufleet maintainers
extends_documentation_fragment: [gpufleet.cluster.nvidia_smi]
options:
  gpu_count:
    description: The exact number of GPUs. A GPU that is split by MIG counts once.
    type: raw
  gpu_model:
    description: Whole words of every GPU's name, in any case, such as V(H100) or V(RTX 3060).
    type: raw
  min_memory_mib:
    description: The least memory of each GPU, as C(nvidia-smi) shows it. That is a little under the nominal size.
    type: raw
  driver_version:
    description: A branch such as V(580), or a version such as V(580.95.05).
    type: raw
  host_root:
    description: Where the host's C(/sys), C(/proc), C(/dev), C(/boot) and C(/lib/modules) are, seen from a container.
    type: path
    default: /
  probe:
    description: If all is well, also do what M(gpufleet.cluster.cuda_probe) does. This saves a remote call.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Expect eight healthy H100s on the 580 branch
  gpufleet.cluster.nvidia_smi_validate:
    gpu_count: 8
    gpu_model: H100
    driver_version: "580"
"""

RETURN = r"""
driver_version: {description: The driver's version; null without a reading., returned: always, type: str}
max_cuda_version: {description: The newest CUDA that the driver supports., returned: always, type: str}
attached_gpus: {description: The number of GPUs that the driver counts., returned: always, type: int}
gpus:
  description: As M(gpufleet.cluster.nvidia_smi_info) returns them.
  returned: always
  type: list
  elements: dict
problems:
  description: The faults, each with C(code), C(cause) and C(remedy).
  returned: always
  type: list
  elements: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import Refusal, finish, result
from ..module_utils._gpu import collect as gpus
from ..module_utils._gpu import nvidia_smi, probe, validation, xids


def validate(module: Any) -> "tuple[dict[str, Any], dict[str, Any]]":
    """Return the outcome, and nvidia-smi's reading."""
    executable, root, timeout = (module.params[name] for name in ("executable", "host_root", "timeout"))
    wanted = validation.request(module.params)
    state = gpus.read_state(module, executable, root or "/", timeout)
    problems, warnings, pending, rows = validation.judge(state, xids.since_boot(root or "/"), wanted)
    if module.params["probe"] and not problems:
        rows, problems = probe.probe(state["smi"], executable, timeout)
    outcome = result(problems=problems, warnings=warnings, pending=pending, gpus=rows)
    return outcome, state["smi"] or nvidia_smi.NO_READING


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **nvidia_smi.ARGUMENTS,
            **{name: {"type": "raw"} for name in validation.Request._fields},
            "host_root": {"type": "path", "default": "/"},
            "probe": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    try:
        outcome, reading = validate(module)
    except Refusal as refusal:
        outcome, reading = result(problems=refusal.problems, gpus=[]), nvidia_smi.NO_READING
    finish(module, outcome, problems=outcome["gpufleet"]["problems"], **reading)


if __name__ == "__main__":
    main()
