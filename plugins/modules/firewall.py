#!/usr/bin/python
"""Amends one of gpufleet's firewall tables between the runs of the role that owns it."""

DOCUMENTATION = r"""
module: firewall
short_description: Change the hosts that a table lets in, or open ports that a daemon has left
description:
  - Private to this collection. It does nothing on a host without that table.
author: The gpufleet maintainers
options:
  name:
    description: The table's name, without C(gpufleet_).
    type: str
    required: true
  joining:
    description: Each new host's address.
    type: dict
    default: {}
  leaving:
    description: Hosts to shut out.
    type: list
    elements: str
    default: []
  ports:
    description: The ports to guard from now on. By default, the same.
    type: list
    elements: str
"""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core import files, firewall
from ..module_utils._core.report import finish, reporting, result
from ..module_utils._core.service import ROOT_FILE
from ..module_utils._core.systemd import Systemd


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "name": {"required": True},
            "joining": {"type": "dict", "default": {}},
            "leaving": {"type": "list", "elements": "str", "default": []},
            "ports": {"type": "list", "elements": "str"},
        },
        supports_check_mode=True,
    )
    asked, name = module.params, module.params["name"]
    path = Path(firewall.FOLDER, f"{name}.nft")
    rules = path.read_text() if path.exists() else ""
    guarded = firewall.ports_in(rules)
    known = {**firewall.members_in(rules), **asked["joining"]}
    members = {host: address for host, address in known.items() if host not in asked["leaving"]}
    content = firewall.render(f"gpufleet_{name}", asked["ports"] or guarded, members)
    step = files.file_step(dict(ROOT_FILE, path=str(path), content=content)) if guarded else None
    with reporting(module):
        if step and not module.check_mode:
            step.apply()
            Systemd(module).run("reload-or-restart", f"gpufleet-{name}-firewall.service")
        finish(module, result([step.change] if step else []))


if __name__ == "__main__":
    main()
