"""Adds what PJ2 is built from to the host's survey, and gives the patches' texts."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._pj2.inputs import controller_inputs, patches


class ActionModule(FleetAction):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        settings, record, folder = self.settings(["pj2"]), self.store.load(self.host), self.variable("inventory_dir")
        if settings["pj2_state"] == "absent":
            return {"changed": False}
        record.survey.update(controller_inputs(settings, folder))
        self.store.save(self.host, record)
        texts = [{"name": name, "text": data.decode("latin-1")} for name, data in patches(settings, folder).items()]
        return {"changed": False, "patches": texts}
