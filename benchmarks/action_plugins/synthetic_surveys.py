"""Stores the surveys of an imaginary cluster, as the playbooks' first task stores real ones."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.action import FleetAction, run_key
from support.built_clusters import BuiltCluster


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"target": {"type": "str"}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        cluster = BuiltCluster(arguments["target"], len(self.variables["ansible_play_hosts"]), run_key())
        for host, record in cluster.records.items():
            self.store.save(host, record)
        return {}
