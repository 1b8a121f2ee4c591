#!/usr/bin/python
"""Downloads, verifies and installs one file."""

DOCUMENTATION = r"""
module: artifact
short_description: Download a file, verify it, and unpack or place it
description:
  - Private to this collection. It always acts; a role's plan decides whether it is needed.
  - The action plugin applies the shared variables for the mirror, the controller's folder, the proxy and the CA.
  - With neither O(unpack) nor O(dest), the file stays at RV(path) for the caller to use and remove.
author: The gpufleet maintainers
options:
  name:
    description: The file's name at its publisher, on a mirror and in the controller's folder.
    type: str
    required: true
  checksum:
    description: The file's checksum. Required unless O(first_use) or O(maven) is set.
    type: str
  first_use:
    description: Accept a file of unknown checksum. The caller must record RV(checksum) and give it from then on.
    type: bool
    default: false
  urls:
    description: Where to get it, tried in order.
    type: list
    elements: str
  pypi:
    description: Get it through pip, as C(NAME==VERSION).
    type: str
  maven:
    description:
      - Get it from a Maven repository, as C(GROUP:ARTIFACT:VERSION[:CLASSIFIER]). The default repository is reached
        through M(community.general.maven_artifact).
      - Without O(checksum), the one in the C(.sha1) file beside it counts.
    type: str
  src:
    description: Get it from this file on the controller.
    type: path
  unpack:
    description:
      - Unpack it as the folder C(into), which appears only once it is whole and verified.
      - C(layout) maps paths in that folder to paths in the archive; by default all is kept as it is.
      - C(requires) lists glob patterns that must match. C(test) is a command within the folder, whose output
        must match the regular expression C(expect).
    type: dict
  dest:
    description: Place it at this path, readable by all.
    type: path
  receipt:
    description: Record beside O(dest) what it was verified against. A file there that is the wanted one is kept.
    type: bool
    default: false
  background:
    description: Only start the download, and return at once. A later call waits for it.
    type: bool
    default: false
  seconds:
    description: Return with RV(progress) after this long. The action plugin supplies it, and calls again.
    type: int
  stall_seconds:
    description: How long a server may stay silent before the request is made again.
    type: int
    default: 30
"""

RETURN = r"""
ready:
  description: Whether the file is whole and installed.
  returned: success
  type: bool
progress:
  description: The bytes of C(what) that are C(done), and their C(total) where it is known.
  returned: after O(seconds)
  type: dict
path:
  description: The verified file in the download folder.
  returned: when ready
  type: str
checksum:
  description: The file's checksum, as C(ALGORITHM:HEX).
  returned: when ready
  type: str
"""

import errno
import os
import shutil
from contextlib import suppress
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.artifact import Artifact, Needs
from ..module_utils._core.download import Unfinished, no_space, size_of
from ..module_utils._core.receipts import write_receipt
from ..module_utils._core.report import MASKED, reporting
from ..module_utils._core.unpack import unpack

TEXTS = {"type": "list", "elements": "str", "default": []}
FLAG = {"type": "bool", "default": False}
UNPACK = {
    "into": {"type": "path", "required": True},
    "layout": {"type": "dict", "default": {}},
    "requires": TEXTS,
    "test": TEXTS,
    "expect": {"default": ""},
}
FROM_ACTION = {
    "directory": {"required": True},
    "keep": FLAG,
    "ca": {},
    "index": {},
    "on_controller": FLAG,
    "delivered": {},
    "downloaded": {},
}


def _install(module: Any, path: str) -> None:
    asked = module.params
    if asked["unpack"]:
        unpack(module, path, asked["unpack"])
    if asked["dest"]:
        os.makedirs(os.path.dirname(asked["dest"]), exist_ok=True)
        draft = os.path.join(os.path.dirname(asked["dest"]), ".gpufleet-incoming")
        try:
            shutil.copyfile(path, draft)
            os.replace(draft, asked["dest"])
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft)
    if (asked["unpack"] or asked["dest"]) and not asked["keep"]:
        os.unlink(path)


def _run(module: Any, artifact: Artifact) -> None:
    asked = module.params
    try:
        with artifact.locked():
            checksum = artifact.already_at(asked["dest"]) if asked["receipt"] else None
            if not checksum:
                checksum = artifact.obtain()
                _install(module, artifact.path)
            if asked["receipt"]:
                os.chmod(asked["dest"], 0o644)
                write_receipt(asked["dest"], checksum)
            if asked["downloaded"] and os.path.exists(asked["downloaded"]):  # A host that shares the folder was faster.
                os.unlink(asked["downloaded"])
    except Needs as needs:
        module.exit_json(changed=False, ready=False, needs=str(needs))
    except Unfinished as paused:
        progress = {"what": module.params["name"], "done": size_of(artifact.part), "total": paused.total}
        module.exit_json(changed=False, ready=False, progress=progress)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        with suppress(FileNotFoundError):
            os.unlink(artifact.part)
        places = (asked["dest"], (asked["unpack"] or {}).get("into")) if os.path.exists(artifact.path) else ()
        raise no_space(next(filter(None, places), artifact.path)) from error
    module.exit_json(changed=True, ready=True, path=artifact.path, checksum=str(checksum))


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "name": {"required": True},
            "checksum": {},
            "first_use": {"type": "bool"},
            "urls": TEXTS,
            "pypi": {},
            "maven": {},
            "receipt": FLAG,
            "unpack": {"type": "dict", "options": UNPACK},
            "dest": {"type": "path"},
            "background": FLAG,
            "seconds": {"type": "int"},
            "stall_seconds": {"type": "int", "default": 30},
            **FROM_ACTION,
            **MASKED,
        },
        required_one_of=[("checksum", "first_use", "maven")],
    )
    with reporting(module):
        artifact = Artifact(module)
        if module.params["background"]:
            artifact.start_in_background()
            module.exit_json(changed=False, ready=False)
        _run(module, artifact)


if __name__ == "__main__":
    main()
