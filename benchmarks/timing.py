"""Times commands in turns, so that a figure is a ratio taken under one load."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

REPO = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
ROUNDS = 3
RERUN_PINGS = {"ansible-playbook": 3, "gpufleet": 3.3}

sys.path.insert(0, str(REPO / "tests"))  # The stand-ins.

Command = Sequence[str | Path]


class Row(NamedTuple):
    what: str
    value: float
    unit: str
    goal: float | None = None

    @property
    def missed(self) -> bool:
        return self.goal is not None and self.value > self.goal

    def __str__(self) -> str:
        verdict = "" if self.goal is None else f"goal {self.goal:g}: {'MISSED' if self.missed else 'met'}"
        return f"{self.what:66} {self.value:7.2f} {self.unit:6} {verdict}"


def seconds(command: Command) -> float:
    began = time.perf_counter()
    done = subprocess.run(command, cwd=REPO, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return time.perf_counter() - began


def medians(*commands: Command, rounds: int = ROUNDS) -> list[float]:
    """The first command also runs once before the rest, to open the SSH connections."""
    seconds(commands[0])
    times = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def peak_mib(command: Command) -> float:
    """Of the command and its children together, with shared pages counted once."""
    peak = 0
    with subprocess.Popen(command, cwd=REPO, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                top, total = psutil.Process(process.pid), 0
                for member in (top, *top.children(recursive=True)):
                    with suppress(psutil.Error):
                        total += member.memory_full_info().pss
                peak = max(peak, total)
            time.sleep(0.2)
    return peak / 2**20


def write_play(inventory: Path, **play: Any) -> Path:
    """A playbook beside the inventory, which goes when the lab does."""
    with tempfile.NamedTemporaryFile("w", dir=inventory.parent, suffix=".yml", delete=False) as file:
        json.dump([{"hosts": "all", "gather_facts": False, **play}], file)
    return Path(file.name)


def ansible(inventory: Path, *arguments: str | Path) -> Command:
    return [BIN / "ansible-playbook", "-i", inventory, *arguments]


def gpufleet(inventory: Path, *arguments: str) -> Command:
    return [BIN / "gpufleet", *arguments, "-i", inventory]


def ping(inventory: Path, hosts: str = "all") -> Command:
    return ansible(inventory, write_play(inventory, hosts=hosts, tasks=[{"ping": {}}]))


def building(inventory: Path, *arguments: str) -> dict[str, Command]:
    """`site.yml` without its closing jobs, through each interface."""
    return {
        "ansible-playbook": ansible(inventory, "site.yml", "--skip-tags=prove", *arguments),
        "gpufleet": gpufleet(inventory, "apply", "--no-prove", *arguments),
    }


def in_pings(what: str, unit: Command, commands: dict[str, Command], goals: Mapping[str, float]) -> list[Row]:
    one, *times = medians(unit, *commands.values())
    rows = [
        Row(f"{what}, {name}", taken / one, "pings", goals.get(name))
        for name, taken in zip(commands, times, strict=True)
    ]
    return [Row(f"{what}: one ping", one, "s"), *rows]
