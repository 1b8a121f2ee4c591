#!/usr/bin/python
"""Makes a host's package database ready for a transaction."""

DOCUMENTATION = r"""
module: package_database
short_description: Wait for other package managers, finish the work of one that was interrupted, and download
description:
  - Private to this collection. The action C(packages) calls it before Ansible's own package modules.
  - It removes no package. What it cannot finish is a warning, since the wanted packages may not depend on it.
author: The gpufleet maintainers
options:
  seconds:
    description: How long to wait for another package manager.
    type: int
    required: true
  download:
    description: Packages for apt to download, after it has refreshed its indexes.
    type: list
    elements: str
    default: []
"""

RETURN = r"""
complaints:
  description: What went wrong in refreshing the indexes. Other sources may still hold all that is wanted.
  returned: success
  type: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.commands import attempt
from ..module_utils._core.packaging import dpkg
from ..module_utils._core.packaging.busy import wait_until_free
from ..module_utils._core.packaging.failures import diagnose
from ..module_utils._core.packaging.fetching import fetch, refresh
from ..module_utils._core.report import Change, Refusal, finish, reporting, result

APT = ("apt-get", "--quiet", "--yes", *(f"-o{option}" for option in dpkg.APT_OPTIONS))


def _download(what: str, *arguments: str) -> None:
    """The install itself says whether the request makes sense, and waits for a lock that was taken meanwhile."""
    status, said = fetch([*APT, "--download-only", *arguments])
    problem = diagnose(f"apt could not download {what}", said)
    if status != 0 and problem.code not in ("package_manager", "package_locked"):
        raise Refusal(problem)


def _fix_broken(module: Any) -> str:
    """Install what was half unpacked, or never arrived. Gives apt's output."""
    arguments = ("--fix-broken", "--no-remove", "install")
    _download("what an interrupted install lacks", *arguments)
    return attempt(module, [*APT, *arguments])[1]


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "seconds": {"type": "int", "required": True},
            "download": {"type": "list", "elements": "str", "default": []},
        }
    )
    names = module.params["download"]
    with reporting(module):
        wait_until_free(module.params["seconds"])
        before = dpkg.unfinished()
        dpkg.configure_pending(module)
        broken = dpkg.unfinished()
        complaints = refresh([*APT, "update"]) if names or broken else ""
        wait_until_free(module.params["seconds"])
        said = _fix_broken(module) if broken else ""
        if names:
            _download(", ".join(names), "--no-upgrade", "install", *names)
        left = dpkg.unfinished()
        changes = [Change(name, "unfinished", "finished") for name in before if name not in left]
        warnings = [diagnose("Installing {} could not be finished".format(", ".join(left)), said)] if left else []
        finish(module, result(changes, warnings=warnings), complaints=complaints)


if __name__ == "__main__":
    main()
