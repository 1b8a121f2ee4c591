#!/usr/bin/python
"""Builds PJ2 beside the build in use."""

DOCUMENTATION = r"""
module: pj2_build
short_description: Patch and compile a PJ2 archive into a folder of its own
description:
  - Private to this collection.
author: The gpufleet maintainers
options:
  archive:
    description: The archive on the node.
    type: path
    required: true
  origin:
    description: Where it came from, for the build's record.
    type: str
    required: true
  folder:
    description: Where builds are kept.
    type: path
    required: true
  patches:
    description: Items of C(name) and C(text).
    type: list
    elements: dict
    default: []
  java_home:
    description: The JDK.
    type: path
    required: true
  cuda_home:
    description: The CUDA toolkit.
    type: path
  gpu:
    description: Build the bridge too, and the kernels for this C(capability).
    type: dict
"""

RETURN = r"""
home: {description: The build's folder., returned: success, type: str}
"""


from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import reporting
from ..module_utils._pj2.builds import build


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **{name: {"type": "path", "required": True} for name in ("archive", "folder", "java_home")},
            "origin": {"required": True},
            "patches": {"type": "list", "elements": "dict", "default": []},
            "cuda_home": {"type": "path"},
            "gpu": {"type": "dict"},
        }
    )
    with reporting(module):
        module.exit_json(changed=True, home=build(module, module.params))


if __name__ == "__main__":
    main()
