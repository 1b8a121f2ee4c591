"""The action `plan_cluster`, with its process's CPU time and peak memory written to a file."""

from __future__ import annotations

import json
import resource
import time
from pathlib import Path
from typing import Any

from ansible_collections.gpufleet.cluster.plugins.action import plan_cluster
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.action import run_folder
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.cluster_plan import unchanged_hosts


class ActionModule(plan_cluster.ActionModule):
    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        outcome = super().act(arguments)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        figures = [time.process_time(), peak, len(unchanged_hosts(run_folder(), "all"))]
        Path(self.variables["figures"]).write_text(json.dumps(figures))
        return outcome
