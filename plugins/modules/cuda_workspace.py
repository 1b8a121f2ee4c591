#!/usr/bin/python
"""Writes CUDA workspaces as their users."""

DOCUMENTATION = r"""
module: cuda_workspace
short_description: Add a project's files to users' folders, never replacing one
description:
  - Private to this collection. It always acts; the plan of the role C(cuda_workspace) decides whether it is needed.
author: The gpufleet maintainers
options:
  folders:
    description: Each account's folder.
    type: dict
    required: true
  files:
    description: Each file's text, by its path within the folder.
    type: dict
    required: true
  last:
    description: The file that is written last, and so shows that a folder has been set up.
    type: str
    default: Makefile
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import Problem, Refusal, finish, result
from ..module_utils._cuda_workspace.workspace import LAST_FILE, seed

MAPPING = {"type": "dict", "required": True}


def main() -> None:
    module = AnsibleModule(argument_spec={"folders": MAPPING, "files": MAPPING, "last": {"default": LAST_FILE}})
    problems: list[Problem] = []
    for name, folder in module.params["folders"].items():
        try:
            seed(name, folder, module.params["files"], module.params["last"])
        except Refusal as refusal:  # One user's full quota does not keep the others waiting.
            problems += refusal.problems
    finish(module, result(problems=problems), changed=True)


if __name__ == "__main__":
    main()
