#!/usr/bin/python
"""The tokens with which hosts join a pool."""

DOCUMENTATION = r"""
module: htcondor_tokens
short_description: Read a pool's tokens on its manager, creating the signing key and the tokens once
description:
  - Private to this collection. Run it with C(no_log), since it returns the tokens.
author: The gpufleet maintainers
"""

RETURN = r"""
tokens:
  description: The token for each kind of host.
  returned: success
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.report import reporting
from ..module_utils._htcondor.tokens import tokens


def main() -> None:
    module = AnsibleModule(argument_spec={}, supports_check_mode=True)
    with reporting(module):
        found, changed = tokens(module)
    module.exit_json(changed=changed, tokens=found)


if __name__ == "__main__":
    main()
