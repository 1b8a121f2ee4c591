#!/usr/bin/python
"""Makes a host's package database ready for a transaction."""

DOCUMENTATION = r"""
module: package_database
short_description: Wait for other package managers, and finish the work of one that was interrupted
description:
  - Private to this collection. The action C(packages) calls it before Ansible's own package modules.
  - It removes no package. What it cannot finish is a warning, since the wanted packages may not depend on it.
author: The gpufleet maintainers
options:
  seconds:
    description: How long to wait.
    type: int
    required: true
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._report import Change, finish, reporting, result
from ..module_utils.packaging import dpkg
from ..module_utils.packaging.busy import wait_until_free
from ..module_utils.packaging.failures import diagnose


def main() -> None:
    module = AnsibleModule(argument_spec={"seconds": {"type": "int", "required": True}})
    with reporting(module):
        wait_until_free(module.params["seconds"])
        before = dpkg.unfinished()
        said = dpkg.repair(module) if before else ""
        left = dpkg.unfinished() if before else []
        changes = [Change(name, "unfinished", "finished") for name in before if name not in left]
        warnings = [diagnose("Installing {} could not be finished".format(", ".join(left)), said)] if left else []
        finish(module, result(changes, warnings=warnings))


if __name__ == "__main__":
    main()
