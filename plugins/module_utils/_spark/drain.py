"""Drains a Spark worker by decommissioning it: it gets no new task, and its executors end as their tasks do."""

import json
import sys
from http.client import HTTPException
from typing import Any

from ansible.module_utils.urls import open_url

from .._core import drain_marks as marks
from .._core.commands import execute
from .._core.drain import UnitControl
from .._core.report import Problem, Refusal
from .._core.scheduler import Node
from . import scheduler as spark

UNIT = "gpufleet-spark-worker.service"
RETURN_UNIT = "gpufleet-spark-worker-return.service"
RETURN_WHEN_EMPTY = f"""
import json, os, sys, time, urllib.request as web
while True:
    try:
        if not json.load(web.build_opener(web.ProxyHandler(dict())).open(sys.argv[1], timeout=60))["coresused"]:
            os.execlp("systemctl", "systemctl", "restart", "{UNIT}")
    except (OSError, ValueError):
        pass
    time.sleep(5)
"""


class Worker(UnitControl):
    scheduler = "spark"

    def __init__(self, module: Any) -> None:
        super().__init__(module, UNIT)
        self._module, self._asked = module, module.params
        self._page = "http://{address}:{web_port}/json/".format(**self._asked)

    def require_scheduler(self) -> None:
        spark.fetch(self._asked["url"])

    def _cores_used(self) -> "int | None":
        """Read from the worker itself, since the master stops counting for one that it has decommissioned."""
        if self._systemd.states([UNIT])[UNIT]["ActiveState"] != "active":
            return None
        try:
            with open_url(self._page, use_proxy=False) as reply:
                return int(json.load(reply)["coresused"])
        except (OSError, HTTPException, ValueError):
            return 1  # It is starting, or too busy to answer: not known to be empty.

    def node(self) -> "Node | None":
        used, address = self._cores_used(), self._asked["address"]
        if used is None:
            return None
        try:
            states = {node.name: node.state for node in spark.parse(spark.fetch(self._asked["url"]), {}).nodes}
        except Refusal:
            states = {}  # Without a master it gets no new work, but what runs may go on.
        return Node(address, "ready" if states.get(address) == "ready" else "draining", 0, used)

    def close(self) -> None:
        execute(["systemctl", "stop", RETURN_UNIT])
        self._systemd.run("disable", UNIT)
        node = self.node()
        if node and node.state == "ready":
            self._systemd.run("kill", "--kill-who=main", "--signal=SIGPWR", UNIT)

    def stop(self) -> None:
        self._systemd.run("stop", UNIT)

    def reopen(self) -> None:
        self._systemd.run("enable", UNIT)
        node = self.node()
        if node and node.state == "ready":
            return
        if not (node and node.cores_used):
            self._systemd.run("restart", UNIT)
            return
        # Only a restart undoes decommissioning, and it would end the tasks.
        waiter = [
            "systemd-run",
            "--collect",
            "--unit",
            RETURN_UNIT,
            sys.executable,
            "-c",
            RETURN_WHEN_EMPTY,
            self._page,
        ]
        self._module.run_command(waiter, check_rc=True, expand_user_and_vars=False)
        marks.remove(self.scheduler)
        cause = "Spark still runs tasks on this worker. It takes no new ones, and returns by itself when they end."
        code = "returns_later" if self._asked["for_upgrade"] else "drain_timeout"  # A rollout must not go past it.
        raise Refusal(Problem(code, cause, "Run again later, or raise gpufleet_drain_seconds."))
