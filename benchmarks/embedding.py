"""What the command and the library cost by themselves."""

from __future__ import annotations

import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gpufleet import Cancelled, Event, Fleet, StepStarted
from gpufleet.lab import Lab, Node
from timing import BIN, ROUNDS, Row, medians, seconds, write_play

SECONDS = 0.25
HARD = ["--gpu", "T4", "--os", "rocky 8", "--spark", "3.5", "--rapids", "25.04", "--xgboost", "3"]


def start_up() -> Iterator[Row]:
    commands = {
        "gpufleet --help": [BIN / "gpufleet", "--help"],
        "gpufleet resolve, an instance": [BIN / "gpufleet", "resolve", "--instance", "g5.xlarge"],
        "gpufleet resolve, a whole Spark stack": [BIN / "gpufleet", "resolve", *HARD],
    }
    bare, library, *times = medians(
        [sys.executable, "-c", "pass"], [sys.executable, "-c", "import gpufleet"], *commands.values(), rounds=9
    )
    yield Row("python -c pass", bare, "s")
    yield Row("import gpufleet", library - bare, "s", 0.1)
    yield from (Row(name, taken, "s", SECONDS) for name, taken in zip(commands, times, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        yield Row("gpufleet init", seconds([BIN / "gpufleet", "init", "spark", Path(folder, "new")]), "s")


def _seconds_to_cancel(lab: Lab, playbook: Path) -> float:
    cancel, moments = threading.Event(), []

    def on_event(event: Event) -> None:
        if isinstance(event, StepStarted) and event.step == "Hang" and not moments:
            time.sleep(1)
            moments.append(time.perf_counter())
            cancel.set()

    with suppress(Cancelled):
        Fleet(lab.inventory).run(playbook, on_event=on_event, cancel=cancel)
    return time.perf_counter() - moments[0]


def cancelling() -> Iterator[Row]:
    with Lab("bench-cancel", [Node(f"n{number}") for number in range(3)]) as lab:
        playbook = write_play(lab.inventory, tasks=[{"name": "Hang", "command": "sleep 60"}])
        worst = max(_seconds_to_cancel(lab, playbook) for _ in range(ROUNDS))
    yield Row("Ending a run on 3 hosts, at worst", worst, "s", 2)
