"""Installs or removes packages with the host's own package manager."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.packages import manage_packages


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "names": {"type": "list", "elements": "str", "required": True},
        "state": {"type": "str", "choices": ["present", "reinstalled", "absent"], "default": "present"},
        "options": {"type": "dict", "default": {}},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self.use_proxy(self.settings())
        return manage_packages(self, arguments["names"], arguments["state"], arguments["options"])
