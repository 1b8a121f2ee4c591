"""Gives the `service` module what a role's planner wants."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils._core import layout
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.planning import merged

FOR_THE_MODULE = (
    "directories",
    "files",
    "links",
    "units",
    "absent_paths",
    "absent_files",
    "absent_trees",
    "absent_units",
    "restart",
    "hold",
)


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "role": {"type": "str"},
        "secrets": {"type": "dict", "default": {}},
        **{name: {"type": "raw"} for name in FOR_THE_MODULE},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        role, secrets = arguments.pop("role"), arguments.pop("secrets")
        planned = layout.planner(role).service(self.context(role), secrets) if role else {}
        given = {name: value for name, value in arguments.items() if value is not None}
        return self.module("gpufleet.cluster.service", **merged(planned, given))
