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

from .._core.drain import RETURN_SECONDS, UnitControl, eventually
from .._core.files import MARK
from .._core.processes import of_unit
from .._core.report import Problem, Refusal
from .._core.scheduler import Node
from .._core.systemd import runs_other_files, unit_path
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


class Launcher(UnitControl):
    scheduler = "pj2"

    def __init__(self, module: Any, url: str) -> None:
        super().__init__(module, LAUNCHER_UNIT)
        self._url = url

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
        """The node of that name that the Tracker takes for alive."""
        node = pj2.read(self._url).node(name)
        return Identity(node.name, node.cores, node.gpus) if node and node.state == "ready" else None

    def outdated(self, wanted: Identity) -> bool:
        """Whether it started on another unit than the installed one, or as another node."""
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
        if not eventually(lambda: self.listed(wanted.name) == wanted, seconds):
            cause = f"{seconds} s after the start of {wanted}, the Tracker lists {self.listed(wanted.name) or 'none'}."
            remedy = f"See `journalctl -u {LAUNCHER_UNIT}`, and check that this host can reach the Tracker's job port."
            raise Refusal(Problem("node_missing", cause, remedy))

    def node(self) -> Node:
        """From the host alone, since the Tracker forgets a node as its Launcher stops."""
        serving = self.state()["ActiveState"] in ("active", "activating")
        return Node("", "ready" if serving else "draining", 0, len(self.tasks()))

    def require_scheduler(self) -> None:
        pj2.read(self._url)

    def is_needed(self) -> bool:
        """The Tracker fails a waiting job as soon as no node could run it."""
        summary, ours = pj2.read(self._url), self.running()
        node = summary.node(ours.name) if ours else None
        if node is None or node.state != "ready":
            return False
        others = [other for other in summary.nodes if other.state == "ready" and other is not node]
        has_equal = any(other.cores >= node.cores and other.gpus >= node.gpus for other in others)
        return bool(node.pending) or (summary.has_queue and not has_equal)

    def close(self) -> None:
        self._systemd.run("disable", "--now", LAUNCHER_UNIT)

    def stop(self) -> None:
        for pid in self.tasks():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def reopen(self) -> None:
        wanted = self.configured()
        if wanted is None:
            raise Refusal(Problem("pj2_missing", f"{NODE_FILE} is missing.", "Run the role pj2_launcher first."))
        self.start(wanted, RETURN_SECONDS)
