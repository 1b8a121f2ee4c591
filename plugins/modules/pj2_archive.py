#!/usr/bin/python
"""Looks into the PJ2 archive that a node has just been given."""

DOCUMENTATION = r"""
module: pj2_archive
short_description: Check that an archive is PJ2, and record a download's checksum
description:
  - Private to this collection.
author: The gpufleet maintainers
options:
  origin:
    description: Where it came from, without credentials.
    type: str
    required: true
  version:
    description: The release that it must hold.
    type: str
"""

RETURN = r"""
source: {description: Whether it holds source code., returned: success, type: bool}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.checksum import checksum_of
from ..module_utils._core.report import Problem, Refusal, reporting
from ..module_utils._pj2 import archive
from ..module_utils._pj2.host import ARCHIVE


def main() -> None:
    module = AnsibleModule(argument_spec={"origin": {"required": True}, "version": {}})
    origin, version = module.params["origin"], module.params["version"]
    with reporting(module):
        contents = archive.inspect(ARCHIVE)
        if version not in (None, contents.version):
            cause = f"pj2_version is {version}, but {origin} holds {contents.version}."
            raise Refusal(Problem("inventory_pj2_version", cause, "Correct one of them, or leave pj2_version unset."))
        if "://" in origin:  # Only now, or a portal's page that came in its place would be enforced for ever.
            archive.remember(origin, str(checksum_of(ARCHIVE, "sha256")))
        module.exit_json(changed=False, source=contents.source)


if __name__ == "__main__":
    main()
