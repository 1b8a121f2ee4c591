"""Points Spark at the host's JDK and changes nothing else, since its other settings must match the whole cluster's."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._core.report import Change, Pending, result
from ..module_utils._spark.collect import unit_name
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._jdk.plan import java_home
from ..plugin_utils._spark.client import environment_file
from ..plugin_utils._spark.cluster import Cluster


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {"restart_master": {"type": "bool", "default": False}}

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        context = self.context("spark")
        cluster, master = Cluster(context), unit_name("master")
        outcome = self.module("gpufleet.cluster.service", files=[environment_file(cluster, java_home(context))])
        if not cluster.is_master or not outcome.get("changed") or self._task.check_mode:
            return outcome
        changes = [Change(**change) for change in outcome["gpufleet"]["changes"]]
        if not arguments["restart_master"]:
            reason = "it runs jobs on the former JDK. `gpufleet apply` restarts it when idle."
            return self.announce(result(changes, [Pending("restart", master, reason)]))
        restarted = self.module("ansible.builtin.systemd_service", name=master, state="restarted")
        return restarted if restarted.get("failed") else result([*changes, Change(master, "running", "restarted")])
