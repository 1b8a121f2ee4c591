#!/usr/bin/python
"""A secret that lives on its owning host."""

DOCUMENTATION = r"""
module: secret
short_description: Read a cluster's secret on the host that owns it, creating it once
description:
  - Private to this collection. Run it with C(no_log), since it returns the secret as RV(value).
  - In check mode a secret that does not exist yet is made up and not stored.
author: The gpufleet maintainers
options:
  name:
    description: The secret's file name under C(/etc/gpufleet/secrets).
    type: str
    required: true
  given:
    description: The inventory's value, which replaces the stored one. The caller has it, so it is not returned.
    type: str
"""

RETURN = r"""
value:
  description: The stored secret.
  returned: unless O(given) is set
  type: str
"""

import secrets
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import reporting
from ..module_utils._core.secret_files import FOLDER, keep, stored


def main() -> None:
    module = AnsibleModule(
        argument_spec={"name": {"required": True}, "given": {"no_log": True}}, supports_check_mode=True
    )
    path, given = Path(FOLDER, module.params["name"]), module.params["given"]
    before = stored(module.params["name"])
    value = given or before or secrets.token_hex(32)
    with reporting(module):
        if value != before and not module.check_mode:
            keep(path, value.encode())
    module.exit_json(changed=value != before, value=None if given else value)


if __name__ == "__main__":
    main()
