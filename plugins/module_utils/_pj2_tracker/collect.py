"""The Tracker on this host: its ports, whether it has jobs, and whether it can still start tasks."""

import os
import re
from contextlib import suppress
from typing import Any

from .._core.commands import attempt
from .._core.report import Refusal
from .._core.systemd import arguments_after, unit_path
from .._pj2 import host
from .._pj2 import scheduler as pj2

LOG_LINES = 2000
EVENT = re.compile(r"Tracker started|launcher started|started on node|(ArrayIndexOutOfBounds.*\n.*reserveResources)")


def is_stuck(log: str) -> bool:
    """Whether the Tracker has failed to place a task, and has neither placed one nor gained a node since."""
    events = EVENT.findall(log)
    return bool(events and events[-1])


def _ports() -> "list[str]":
    commands = map(host.as_options, arguments_after(host.TRACKER_UNIT, host.TRACKER))
    addresses = (options.get(name, "") for options in commands for name in ("tracker", "web"))
    return list(dict.fromkeys(port for port in (text.rpartition(":")[2] for text in addresses) if port.isdigit()))


def collect(module: Any) -> "dict[str, Any]":
    """A Tracker that runs but does not answer counts as `busy`. Jobs that wait for one that is `stuck` do not."""
    installed = os.path.exists(unit_path(host.TRACKER_UNIT))
    options = host.daemon_options(host.TRACKER, host.TRACKER_UNIT) if installed else None
    found = {"installed": installed, "version": None, "busy": options is not None, "stuck": False, "ports": _ports()}
    if options:
        with suppress(Refusal):
            summary = pj2.read(options.get("web", "localhost"))
            journal = ["journalctl", "--output=cat", f"--lines={LOG_LINES}", f"--unit={host.TRACKER_UNIT}"]
            stuck = is_stuck(attempt(module, journal)[1])
            busy = any(job.running or not stuck for job in summary.jobs)
            return {**found, "version": summary.release, "busy": busy, "stuck": stuck}
    return found
