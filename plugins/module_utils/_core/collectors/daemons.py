"""Which of some daemons gpufleet has set up on this host, and whether they run."""

import os
from typing import Any, Iterable

from ..systemd import Systemd, drop_in_path, is_running, unit_path


def _is_ours(unit: str) -> bool:
    """A package's unit is ours through our drop-in."""
    return os.path.exists(unit_path(unit) if unit.startswith("gpufleet-") else drop_in_path(unit))


def collect(module: Any, units: Iterable[str]) -> "dict[str, dict[str, bool]]":
    states = Systemd(module).states(list(filter(_is_ours, units)))
    return {
        name: {"running": is_running(state), "at_boot": state["UnitFileState"] == "enabled"}
        for name, state in states.items()
    }
