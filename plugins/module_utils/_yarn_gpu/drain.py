"""Drains the NodeManager that this runs beside.

The ResourceManager is told that the node has no room, which leaves its containers running and needs no exclude file.
Once they have ended, the NodeManager is stopped by whatever runs it: systemd or Cloudera Manager.
"""

import json
import os
import shutil
from typing import Any, Mapping, Sequence

from .._core.drain import Control, UnitControl
from .._core.files import MARK
from .._core.report import Problem, Refusal
from .._core.scheduler import Node, match
from .._core.waiting import wait_until
from . import scheduler as yarn
from .account import run_as
from .cgroup import remove
from .editing import replace
from .files import contents
from .installation import CLOSED, Installation, drop_in


class NodeManager(Control):
    """Subclasses say how the daemon is stopped and started."""

    scheduler = yarn.NAME

    def __init__(self, managers: yarn.ResourceManagers, aliases: Sequence[str], hadoop: Installation) -> None:
        self._managers, self._aliases, self._hadoop = managers, aliases, hadoop

    def start(self) -> None:
        raise NotImplementedError

    def _entry(self) -> "Mapping[str, Any] | None":
        entries = {entry["nodeHostName"]: entry for entry in self._managers.nodes()}
        return entries.get(match(self._aliases, entries))

    def node(self) -> "Node | None":
        entry = self._entry()
        return yarn.as_node(entry, self._aliases[0]) if entry else None

    def _resize(self, node: str, resources: Mapping[str, int]) -> None:
        amounts = ",".join(f"{name}={value}{'Mi' if name == 'memory-mb' else ''}" for name, value in resources.items())
        program = shutil.which(f"{self._hadoop.home}/bin/yarn") or "yarn"
        command = [program, "--config", self._hadoop.conf_dir, "rmadmin", "-updateNodeResource", node, amounts]
        status, said = run_as(self._managers.user, command)
        if status:
            cause = f"`yarn rmadmin -updateNodeResource` failed for {self._managers.user}: {said.strip()[-1000:]}"
            raise Refusal(Problem("drain_failed", cause, "That user must be in yarn.admin.acl."))

    def close(self) -> None:
        entry = self._entry()
        if entry and yarn.as_node(entry, "").state == "ready":
            resources = yarn.totals(entry)
            folders = {"HADOOP_YARN_HOME": self._hadoop.home, "HADOOP_CONF_DIR": self._hadoop.conf_dir}
            replace(CLOSED, json.dumps({"resources": resources, "environment": folders}).encode())
            try:
                self._resize(entry["id"], {**resources, "memory-mb": yarn.CLOSED_MIB})
            except Refusal:
                replace(CLOSED, None)
                raise
            self._await_closed()

    def _await_closed(self) -> None:
        """The ResourceManager resizes a node a moment after it says so, and may place a container until then."""
        wait_until(lambda: getattr(self.node(), "state", None) != "ready", yarn.SECONDS, 0.2)

    def reopen(self) -> None:
        saved, entry = contents(CLOSED), self._entry()
        if saved and entry and yarn.as_node(entry, "").state == "draining":
            self._resize(entry["id"], json.loads(saved)["resources"])
        replace(CLOSED, None)
        self.start()


class UnderSystemd(NodeManager, UnitControl):
    def __init__(self, module: Any, unit: str, *arguments: Any) -> None:
        NodeManager.__init__(self, *arguments)
        UnitControl.__init__(self, module, unit)
        self._hold = drop_in(unit, "drained")  # Keeps it from starting at boot.

    def stop(self) -> None:
        replace(self._hold, f"# {MARK}\n[Unit]\nConditionPathExists=!{CLOSED}\n".encode())
        self._systemd.run("daemon-reload")
        self._systemd.run("stop", self._unit)

    def start(self) -> None:
        self._systemd.run("start", self._unit)
        if os.path.exists(self._hold):
            remove(self._hold)
            self._systemd.run("daemon-reload")
