"""This run's leases on its hosts. What it knows of them is kept where all of Ansible's workers can read it."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils._core.report import Problem, result
from . import holder
from .action import FleetAction, run_folder
from .store import PerHostStore


@dataclass
class Lease:
    expires: float = 0
    """By the controller's clock. It is 0 while this run does not hold the host."""
    suspended: bool = False
    """It was given up in case the playbook ended early. If the playbook goes on, it must be taken again."""


def known() -> PerHostStore[Lease]:
    return PerHostStore(run_folder() / "leases", Lease)


def contest_mark() -> Path:
    """Exists once this run has met a host that another run holds."""
    return run_folder() / "contested"


def drains_mark() -> Path:
    """Exists if all hosts of this run may have to wait while one of them is drained."""
    return run_folder() / "drains"


class Lock:
    """The lease on an action's host. In a run that drains nodes, it outlasts `drains` waits for jobs."""

    def __init__(self, action: FleetAction, path: str | None = None, drains: int = 1) -> None:
        self._action, self._path, self._leases = action, path, known()
        settings = action.settings()
        self._may_break, self._spare = settings["gpufleet_break_lock"], settings["gpufleet_lock_minutes"] * 60
        self._seconds = self._spare + max(drains, 1) * drains_mark().exists() * settings["gpufleet_drain_seconds"]

    def _call(self, state: str, **more: Any) -> dict[str, Any]:
        me = holder.describe(os.getppid())  # Each task runs in a child of `ansible-playbook`.
        arguments = {"state": state, "path": self._path, "holder": me, "seconds": self._seconds, **more}
        return self._action.module("gpufleet.cluster.lock", **arguments)

    def held_hosts(self) -> dict[str, float]:
        """When this run's lease on each host expires."""
        return {host: expires for host in self._leases.hosts() if (expires := self._leases.load(host).expires)}

    def expiring_hosts(self) -> list[str]:
        """Those whose leases would not outlast the next wait by half of `gpufleet_lock_minutes`."""
        needed = time.time() + self._seconds - self._spare / 2
        return [host for host, expires in self.held_hosts().items() if expires < needed]

    def take(self) -> dict[str, Any]:
        """One remote call, or two to take over a dead run's."""
        lease = Lease(time.time() + self._seconds)
        outcome = self._call("held")
        if (other := outcome.get("other")) and (self._may_break or not holder.obstacle(other)):
            outcome = self._call("held", replacing=other["holder"])
        if other := outcome.get("other"):
            contest_mark().touch()
            raced = Problem("locked", f"{holder.name(other['holder'])} took this host just now.", "Run again.")
            return result(problems=[holder.obstacle(other) or raced])
        if not outcome.get("failed"):
            self._leases.save(self._action.host, lease)
        return outcome

    def release(self, suspend: bool = False) -> dict[str, Any]:
        outcome = self._call("released") if self._leases.load(self._action.host).expires else result()
        self._leases.save(self._action.host, Lease(suspended=suspend))
        if other := outcome.get("other"):
            cause = f"Another run took over this host meanwhile: {holder.name(other['holder'])}."
            lost = Problem("lock_lost", cause, "When it has ended, run `plan`.")
            return self._action.announce(result(warnings=[lost]))
        return outcome
