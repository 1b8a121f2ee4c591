"""This host's Launcher. PJ2 has no call to register a node or to drain one: there is only the process.

A task's JVM talks to its job and not to the Launcher, and the unit stops the Launcher alone. So a stopped Launcher
is a drained node: it gets no new task, and those that it started run to their end.
"""

import os
import re
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .._core.files import MARK
from .._core.processes import of_unit
from .._core.report import Problem, Refusal
from .._core.systemd import Systemd, runs_other_files, unit_path
from .._core.waiting import wait_until
from . import host
from . import scheduler as pj2
from .host import LAUNCHER_UNIT, NODE_FILE


class Identity(NamedTuple):
    """What a Launcher tells its Tracker."""

    name: str
    cores: int
    gpus: int

    def __str__(self) -> str:
        return f"{self.name} with {self.cores} cores and {self.gpus} GPUs"

    def as_file(self) -> str:
        return f"# {MARK}\nPJ2_NAME={self.name}\nPJ2_CORES={self.cores}\nPJ2_GPUS={self.gpus}\n"


class Launcher:
    scheduler = "pj2"

    def __init__(self, module: Any, url: str) -> None:
        self._systemd, self._url = Systemd(module), url

    @property
    def installed(self) -> bool:
        return os.path.exists(unit_path(LAUNCHER_UNIT))

    def state(self) -> "dict[str, str]":
        return self._systemd.states([LAUNCHER_UNIT])[LAUNCHER_UNIT]

    def configured(self) -> "Identity | None":
        text = Path(NODE_FILE).read_text(errors="replace") if os.path.exists(NODE_FILE) else ""
        found = re.search(r"^PJ2_NAME=(\S+)\nPJ2_CORES=([0-9]+)\nPJ2_GPUS=([0-9]+)$", text, re.MULTILINE)
        return Identity(found.group(1), int(found.group(2)), int(found.group(3))) if found else None

    def running(self) -> "Identity | None":
        options = host.daemon_options(host.LAUNCHER, LAUNCHER_UNIT) or {}
        try:
            return Identity(options["name"], int(options["cores"]), int(options["gpus"]))
        except (KeyError, ValueError):
            return None

    def listed(self, name: str) -> "Identity | None":
        """The node of that name, if the Tracker lists it as alive."""
        node = pj2.read(self._url).node(name)
        return Identity(node.name, node.cores, node.gpus) if node and node.state == "ready" else None

    def outdated(self, wanted: Identity) -> bool:
        """Whether it runs with an outdated unit file, or with another identity than `wanted`."""
        unit = {"name": LAUNCHER_UNIT, "watches": [], "drop_in": False}
        return self.running() != wanted or runs_other_files(unit, {})

    def tasks(self) -> "list[int]":
        return list(of_unit(LAUNCHER_UNIT, host.BACKEND))

    def enable(self) -> None:
        self._systemd.run("enable", LAUNCHER_UNIT)

    def halt(self) -> None:
        self._systemd.run("stop", LAUNCHER_UNIT)

    def start(self, wanted: Identity, seconds: float) -> None:
        """Start it, and wait until the Tracker lists it as `wanted`."""
        self._systemd.run("enable", "--now", LAUNCHER_UNIT)
        if not wait_until(lambda: self.listed(wanted.name) == wanted, seconds):
            cause = f"{seconds} s after the start of {wanted}, the Tracker lists {self.listed(wanted.name) or 'none'}."
            remedy = f"See `journalctl -u {LAUNCHER_UNIT}`, and check that this host can reach the Tracker's job port."
            raise Refusal(Problem("node_missing", cause, remedy))

    def close(self) -> None:
        self._systemd.run("disable", "--now", LAUNCHER_UNIT)

    def stop(self) -> None:
        for pid in self.tasks():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
