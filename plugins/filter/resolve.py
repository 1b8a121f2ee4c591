"""The resolver, for templates."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from ansible.errors import AnsibleFilterError

from ..plugin_utils._resolver import Refusal, resolve

DOCUMENTATION = r"""
name: resolve
short_description: Fill in the versions that go with a GPU
description:
  - From a GPU, an operating system and any versions, works out exact versions for the rest of the stack.
  - An impossible set is not an error. The result then has C(ok=false), the conflicts and the nearest set that works.
  - It describes one new machine. The roles also take into account what a host and its peers already have.
author: gpufleet contributors
options:
  _input:
    description:
      - What is known. Every key is optional.
      - C(instance) is an EC2 instance type, C(gpu) a model name or a PCI id, and C(os) a name such as C(rocky 9).
      - C(driver), C(cuda), C(jdk), C(spark), C(rapids) and C(xgboost) are versions, whole or in part.
      - C(parts) lists which of those to fill in. By default, the driver and CUDA, or all with a Spark family version.
      - C(catalogue) takes the same entries as the variable C(gpufleet_catalogue).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Stop before launching instances that cannot run this CUDA
  ansible.builtin.assert:
    that: answer.ok
    fail_msg: "{{ answer.conflicts | default([]) | map(attribute='cause') | join(' ') }}"
  vars:
    answer: "{{ {'instance': 'p3.2xlarge', 'cuda': '12.4'} | gpufleet.cluster.resolve }}"
"""

RETURN = r"""
_value:
  description:
    - C(ok), and then either C(driver), C(kernel_module), C(cuda), C(cuda_url), the other parts and C(warnings),
      or C(conflicts) and C(nearest).
    - Each conflict and warning has a C(code), a C(cause) and a C(remedy).
  type: dict
"""


def resolve_filter(given: object) -> dict[str, Any]:
    keys = signature(resolve).parameters
    if not isinstance(given, Mapping) or not given.keys() <= keys.keys():
        raise AnsibleFilterError(f"resolve takes a mapping with any of the keys {', '.join(keys)}.")
    try:
        return resolve(**given).as_dict()
    except Refusal as refusal:
        raise AnsibleFilterError(str(refusal)) from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"resolve": resolve_filter}
