"""Reads what PJ2 is built from on the controller, which planners cannot, and adds it to the host's survey."""

from __future__ import annotations

import hashlib
import os
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from ..module_utils._core.checksum import checksum_of
from ..module_utils._core.report import Problem, Refusal
from ..plugin_utils._core.action import FleetAction

PATCH_LIMIT_MIB = 8


class ActionModule(FleetAction):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        settings, record = self.settings(["pj2"]), self.store.load(self.host)
        if settings["pj2_state"] == "absent":
            return {"changed": False}
        location, checksum = (settings["pj2_archive"] or "").strip() or None, None
        if location and "://" not in location:
            location = str(self._file(location, "pj2_archive"))
            checksum = str(checksum_of(location, "sha256"))
        patches = {name: self._patch(name) for name in map(str.strip, settings["pj2_patches"])}
        record.survey["pj2_inputs"] = {
            "pj2_version": settings["pj2_version"] and str(settings["pj2_version"]).strip().removeprefix("v"),
            "pj2_archive": location,
            "pj2_archive_checksum": settings["pj2_archive_checksum"],
            "pj2_patches": [hashlib.sha256(data).hexdigest() for data in patches.values()],
            "file_checksum": checksum,
        }
        self.store.save(self.host, record)
        texts = [{"name": name, "text": data.decode("latin-1")} for name, data in patches.items()]
        return {"changed": False, "patches": texts}

    def _file(self, name: str, what: str) -> Path:
        path = self.controller_path(os.path.expanduser(name), what)
        if not path.is_file():
            raise Refusal(Problem("inventory_path", f"{what} {name} is not a file.", "Name the file itself."))
        return path

    def _patch(self, name: str) -> bytes:
        path = self._file(name, "The patch")
        if path.stat().st_size > PATCH_LIMIT_MIB << 20:
            cause = f"The patch {name} is larger than {PATCH_LIMIT_MIB} MiB."
            raise Refusal(Problem("inventory_pj2_patches", cause, "Give a patched archive as pj2_archive."))
        data = path.read_bytes().removeprefix(BOM_UTF8)
        return data if data.endswith(b"\n") else data + b"\n"
