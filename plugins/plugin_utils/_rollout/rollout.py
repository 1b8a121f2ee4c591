"""Where each host stands in this run's rollout, kept where all of Ansible's worker processes can read it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from .._core.store import PerHostStore

Stage = Literal["waiting", "out", "upgraded", "left", "failed"]
"""`left` is as it was and in service. `failed` is back in service too, but like `out` it stops the rollout."""


@dataclass
class Turn:
    stage: Stage = "left"
    parts: list[str] = field(default_factory=list)
    before: dict[str, Any] = field(default_factory=dict)
    touched: bool = False
    """Whether this run or an earlier one has begun to change the host."""
    one_way: bool = False
    resumed: bool = False
    head: bool = False
    """Other hosts' jobs depend on it."""
    batch: int = 1
    place: int = 0
    deadline: float = 0

    @property
    def journal(self) -> dict[str, Any]:
        """What the node keeps until it is back in service, so that any controller can finish the work."""
        return {"format": 1, "parts": self.parts, "before": self.before, "touched": self.touched}


class Rollout(PerHostStore[Turn]):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "rollout", Turn)

    def waiting(self) -> list[str]:
        """Those that an earlier run left out come first. The canary is a worker that has the most to change."""
        turns = {host: turn for host in self.hosts() if (turn := self.load(host)).stage == "waiting"}

        def rank(host: str) -> tuple[bool, bool, int, int]:
            return not turns[host].resumed, turns[host].head, -len(turns[host].parts), turns[host].place

        return sorted(turns, key=rank)

    def obstacles(self, batch: Collection[str] = ()) -> list[str]:
        """The hosts that stop the rollout."""
        return [host for host in self.hosts() if host not in batch and self.load(host).stage in ("out", "failed")]

    def has_canary(self) -> bool:
        return any(self.load(host).stage == "upgraded" for host in self.hosts())

    def sizes(self) -> list[int]:
        """For `serial`."""
        turns = [self.load(host) for host in self.waiting()]
        if self.has_canary():
            return [min((turn.batch for turn in turns), default=1)]
        return [sum(turn.resumed for turn in turns) or 1, 1]
