"""Drains a PJ2 node by stopping its Launcher, which leaves running tasks alone."""

from typing import Any

from .._core.drain import RETURN_SECONDS, UnitControl
from .._core.report import Problem, Refusal
from .._core.scheduler import Node
from . import scheduler as pj2
from .host import LAUNCHER_UNIT, NODE_FILE
from .launcher import Launcher


class LauncherControl(Launcher, UnitControl):
    """`close` and `stop` come from Launcher, since registration uses them too."""

    def __init__(self, module: Any, url: str) -> None:
        Launcher.__init__(self, module, url)
        UnitControl.__init__(self, module, LAUNCHER_UNIT)

    def node(self) -> Node:
        """Read from the host alone, since the Tracker forgets a node as its Launcher stops."""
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

    def reopen(self) -> None:
        wanted = self.configured()
        if wanted is None:
            raise Refusal(Problem("pj2_missing", f"{NODE_FILE} is missing.", "Run the role pj2_launcher first."))
        self.start(wanted, RETURN_SECONDS)
