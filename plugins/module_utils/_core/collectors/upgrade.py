"""The journal of an unfinished upgrade, and the schedulers that gpufleet has taken this node out of."""

import json
import os
from pathlib import Path
from typing import Any

from .. import drain_marks as marks
from ..report import Problem, Refusal

JOURNAL = "/var/lib/gpufleet/upgrade.json"


def collect(module: Any) -> "dict[str, Any]":
    try:
        journal = json.loads(Path(JOURNAL).read_bytes()) if os.path.exists(JOURNAL) else None
    except ValueError as error:
        remedy = "Delete it. The next upgrade then takes this node's present versions for those to go back to."
        raise Refusal(Problem("journal_unreadable", f"{JOURNAL} cannot be read: {error}.", remedy)) from None
    return {"journal": journal, "drained": {name: mark.for_upgrade for name, mark in marks.every().items()}}
