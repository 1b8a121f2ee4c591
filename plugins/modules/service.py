#!/usr/bin/python
"""Files and systemd units, compared and mended in one call."""

DOCUMENTATION = r"""
module: service
short_description: Keep a service's directories, files, links and units as they are wanted
description:
  - Private to this collection.
  - Units are enabled and started, in the order given. One that runs on other files than those installed is reloaded,
    restarted or reported as pending.
  - Where a file that holds gpufleet's mark replaces one that lacks it, the old one is kept as C(NAME.before-gpufleet),
    unless its name or its folder under C(/etc) is gpufleet's own.
author: The gpufleet maintainers
options:
  role:
    description: Take the files and units from the function C(service) of this role's planner.
    type: str
  secrets:
    description: Passed to that function, so that secrets stay out of the plan's result.
    type: dict
  directories:
    description: Items of C(path), C(owner), C(group), C(mode) and C(only_create), which leaves an existing one alone.
    type: list
    elements: dict
  files:
    description: Items of C(path), C(owner), C(group), C(mode) and either C(content) or C(secret_content).
    type: list
    elements: dict
  links:
    description: Items of C(path) and C(target).
    type: list
    elements: dict
  units:
    description:
      - Items of C(name), C(content) and C(watches), the files that the unit reads as it starts.
      - C(reload) says that a reload suffices and needs no consent. C(probe) is a command that fails when one is due.
      - C(paused) installs the unit and leaves it as it is, running or not, as on a drained node.
      - C(drop_in) adds C(content) to a package's own unit. C(idle_without) names the programs that are the unit's
        work; while none runs, it may restart without O(restart). With C(runs_no_jobs) it always may.
      - C(broken) says that it needs a restart even if its files are current.
    type: list
    elements: dict
  absent_paths:
    description: Links, and files with gpufleet's mark, to remove.
    type: list
    elements: path
  absent_files:
    description: Files that are ours although they have no mark, to remove.
    type: list
    elements: path
  absent_trees:
    description: Folders that gpufleet unpacked. Only what their manifests list is removed.
    type: list
    elements: path
  absent_units:
    description: Units to stop and remove. Stopping needs O(restart).
    type: list
    elements: str
  restart:
    description: Running units may be restarted or stopped.
    type: bool
    default: false
  hold:
    description: If a restart has to wait, change nothing at all.
    type: bool
    default: false
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import MASKED, finish, reporting
from ..module_utils._core.service import Convergence

PATH = {"type": "path", "required": True}
OWNED = {"path": PATH, "owner": {"default": "root"}, "group": {"default": "root"}}
FLAG = {"type": "bool", "default": False}
TEXTS = {"type": "list", "elements": "str", "default": []}


def _items(**options: Any) -> "dict[str, Any]":
    return {"type": "list", "elements": "dict", "default": [], "options": options}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "directories": _items(mode={"default": "0755"}, only_create=FLAG, **OWNED),
            "files": _items(mode={"default": "0644"}, content={}, secret_content={"no_log": True}, **OWNED),
            "links": _items(path=PATH, target={"required": True}),
            "units": _items(
                name={"required": True},
                content={"required": True},
                watches=TEXTS,
                reload=FLAG,
                paused=FLAG,
                drop_in=FLAG,
                runs_no_jobs=FLAG,
                broken=FLAG,
                idle_without=TEXTS,
                probe=TEXTS,
            ),
            "absent_paths": TEXTS,
            "absent_files": TEXTS,
            "absent_trees": TEXTS,
            "absent_units": TEXTS,
            "restart": FLAG,
            "hold": FLAG,
            **MASKED,
        },
        supports_check_mode=True,
    )
    with reporting(module):
        outcome, diff = Convergence(module).run()
        finish(module, outcome, diff=diff)


if __name__ == "__main__":
    main()
