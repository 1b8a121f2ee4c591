"""Stops and starts a draining NodeManager through Cloudera Manager, which keeps it stopped over a reboot."""

from typing import Any, Sequence

from .._yarn_gpu.drain import NodeManager
from .._yarn_gpu.installation import Installation
from .cluster import Yarn, hostname
from .commands import Commands

COMMAND_SECONDS = 600


class UnderCloudera(NodeManager):
    def __init__(self, service: Yarn, managers: Any, aliases: Sequence[str], hadoop: Installation) -> None:
        self._service, self._hostname = service, hostname(service.nodemanager_of(aliases[0], aliases))
        super().__init__(managers, [self._hostname], hadoop)

    def _move(self, verb: str, goal: str) -> None:
        self._service.refresh()
        role = self._service.nodemanagers[self._hostname]
        if role["roleState"] != goal:
            Commands(self._service, COMMAND_SECONDS).on_roles(verb, [role["name"]])

    def stop(self) -> None:
        self._move("stop", "STOPPED")

    def start(self) -> None:
        self._move("start", "STARTED")
