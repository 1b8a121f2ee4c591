#!/usr/bin/python
"""Installs, proves, switches to or removes CUDA toolkits."""

DOCUMENTATION = r"""
module: cuda_toolkit
short_description: Install a CUDA toolkit from its runfile, prove it and make it the default
description:
  - Private to this collection. It always acts; the plan of the role C(cuda) decides whether it is needed.
author: The gpufleet maintainers
options:
  home:
    description: The toolkit's folder.
    type: path
  version:
    description: Its release.
    type: str
  runfile:
    description: A verified runfile to install into O(home). Without it, the toolkit must be there.
    type: path
  tmpdir:
    description: Where the runfile unpacks itself. By default, beside O(home).
    type: path
  compiler:
    description: The g++ that nvcc shall use. By default, the one on PATH.
    type: path
  link:
    description: Once nvcc has compiled a kernel, point this link, PATH and the library path at the toolkit.
    type: path
  remove:
    description: In place of all that, undo the role's work on these toolkits, and on the link and the paths.
    type: list
    elements: path
"""

import os
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import Problem, Refusal, finish, reporting, result
from ..module_utils._core.trees import left_behind
from ..module_utils._cuda import default, runfile
from ..module_utils._cuda.compiler import prove, use_compiler
from ..module_utils._cuda.toolkit import describe


def _set_up(module: Any) -> "list[Problem]":
    """Returns warnings."""
    asked, home = module.params, module.params["home"]
    if not (asked["runfile"] and runfile.install(module, asked)):
        before = describe(home)["compiler"]
        use_compiler(home, asked["compiler"])
        try:
            prove(module, home, asked["version"])
        except Refusal:
            use_compiler(home, before)
            raise
    if not asked["link"]:
        return []
    former = os.path.realpath(asked["link"])
    default.switch(module, asked["link"], home)
    return list(left_behind(former, home)) if former != home else []


def _remove(module: Any) -> "list[Problem]":
    default.restore(module)
    for home in module.params["remove"]:
        use_compiler(home, None)
        if describe(home)["ours"]:
            runfile.uninstall(home)
    return []


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **{name: {"type": "path"} for name in ("home", "runfile", "tmpdir", "compiler", "link")},
            "version": {},
            "remove": {"type": "list", "elements": "path"},
        },
        required_one_of=[("home", "remove")],
        required_by={"home": "version"},
    )
    with reporting(module):
        try:
            warnings = _set_up(module) if module.params["home"] else _remove(module)
        except OSError as error:
            cause = f"The CUDA toolkit's files could not be changed: {error}."
            raise Refusal(Problem("write_failed", cause, "Check the path and the disk's free space.")) from error
        finish(module, result(warnings=warnings), changed=True)


if __name__ == "__main__":
    main()
