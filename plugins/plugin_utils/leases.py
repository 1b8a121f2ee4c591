"""What a run knows of the leases that it holds, kept where all of Ansible's worker processes can read it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .store import Shelf


@dataclass
class Lease:
    expires: float = 0
    """By the controller's clock. It is 0 while this run does not hold the host."""


def held(run_folder: Path) -> Shelf[Lease]:
    return Shelf(run_folder / "leases", Lease)


def expect_drains(run_folder: Path) -> None:
    """Say that all hosts of this run may have to wait while one of them is drained."""
    (run_folder / "drains").touch()


def drains_expected(run_folder: Path) -> bool:
    return (run_folder / "drains").exists()
