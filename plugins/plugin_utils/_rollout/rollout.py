"""The state machine of a rolling upgrade. It makes no remote call: the action `upgrade` does those."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ...module_utils._core.report import Change, Problem, Refusal
from .._core.planning import Context, Plan
from .._core.store import PerHostStore, Store
from .._nvidia_driver.host import Host
from . import versions

Stage = Literal["skipped", "waiting", "out_of_service", "upgraded", "failed"]
"""A `skipped` host is in service and unchanged. A `failed` one is back in service, but stops the rollout."""


@dataclass
class HostState:
    stage: Stage = "skipped"
    parts: list[str] = field(default_factory=list)
    before: dict[str, Any] = field(default_factory=dict)
    touched: bool = False  # This run or an earlier one has begun to change the host.
    one_way: bool = False  # The former driver cannot be installed again.
    resumed: bool = False  # An earlier run did not finish this host's upgrade.
    head: bool = False  # Jobs on other hosts depend on this one.
    batch_size: int = 1
    inventory_index: int = 0
    drain_deadline: float = 0

    @property
    def journal(self) -> dict[str, Any]:
        """What the node keeps until it is back in service, so that any controller can finish the upgrade."""
        return {"format": 1, "parts": self.parts, "before": self.before, "touched": self.touched}


class Rollout(PerHostStore[HostState]):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "rollout", HostState)

    def _in_stage(self, *stages: Stage) -> list[str]:
        return [host for host in self.hosts() if self.load(host).stage in stages]

    def waiting(self) -> list[str]:
        """Unfinished upgrades come first and heads last. The canary is the worker with the most to change."""

        def rank(host: str) -> tuple[bool, bool, int, int]:
            state = self.load(host)
            return not state.resumed, state.head, -len(state.parts), state.inventory_index

        return sorted(self._in_stage("waiting"), key=rank)

    def blockers(self, batch: Collection[str] = ()) -> list[str]:
        """The hosts outside `batch` that stop the rollout."""
        return [host for host in self._in_stage("out_of_service", "failed") if host not in batch]

    def may_start(self, batch: Collection[str], as_canary: bool) -> bool:
        return not self.blockers(batch) and not (as_canary and self._in_stage("upgraded"))

    def batch_sizes(self) -> list[int]:
        """For Ansible's `serial`. Until a canary has passed: all unfinished upgrades, then one host at a time."""
        states = [self.load(host) for host in self.waiting()]
        if self._in_stage("upgraded"):
            return [min((state.batch_size for state in states), default=1)]
        return [sum(state.resumed for state in states) or 1, 1]


class HostUpgrade:
    """One host's transitions. Each is saved at once, since every step runs in a process of its own."""

    def __init__(self, host: str, store: Store, rollout: Rollout) -> None:
        self.host, self.store, self.rollout = host, store, rollout
        self.record, self.state = store.load(host), rollout.load(host)

    def _enter(self, stage: Stage) -> None:
        self.state.stage = stage
        self.rollout.save(self.host, self.state)

    def _save_record(self, *problems: Problem, **overrides: Any) -> None:
        """The host fails with `problems` at the playbook's end, once it is unlocked."""
        self.record.problems += [problem._asdict() for problem in problems]
        self.record.overrides.update(overrides)
        self.store.save(self.host, self.record)

    def read(self) -> None:
        """Precedes `plan`, so that a host with an unfinished upgrade stops the rollout even if its planning fails."""
        self.record.upgrading, self.record.survey["in_run"] = True, False
        self._save_record()
        found = self.record.survey["upgrade"]
        self.state.resumed = bool(found["journal"]) or any(found["drained"].values())
        self._enter("out_of_service" if self.state.resumed else "skipped")

    def plan(self, context: Context, known_settings: Collection[str], head: bool, index: int, dry_run: bool) -> Plan:
        state, settings, journal = self.state, context.settings, context.survey["upgrade"]["journal"] or {}
        if unknown := [str(name) for name in settings["gpufleet_upgrade_former"] or () if name not in known_settings]:
            cause = f"gpufleet_upgrade_former has the unknown key {', '.join(unknown)}."
            raise Refusal(Problem("inventory_value", cause, "Its keys are settings, such as nvidia_driver_source."))
        changes, have = list(versions.changes(context)), versions.installed(context)
        state.parts = sorted({*(change.what for change in changes), *journal.get("parts", ())} & set(have))
        state.before, state.touched = {**have, **journal.get("before", {})}, journal.get("touched", False)
        state.one_way = "driver" in state.parts and versions.is_one_way(context, state.before)
        if state.one_way and not settings["gpufleet_upgrade_one_way"]:
            raise Refusal(versions.no_way_back(state.before))

        state.head, state.inventory_index, state.batch_size = head, index, settings["gpufleet_upgrade_batch"]
        if head and not settings["gpufleet_restart"]:
            self._save_record(gpufleet_reboot=False)
        self._enter("waiting" if (state.parts or state.resumed) and not dry_run else "skipped")

        check_first = bool(state.parts) and "driver" in have and not state.resumed and not Host(context).reboot
        values = {"parts": state.parts, "before": state.before, "resumed": state.resumed, "check_first": check_first}
        changes += [Change("unfinished upgrade", "present", None)] if state.resumed else []
        missing = [part for part in versions.ROLES if versions.managed(context, part) and part not in have]
        cause = f"This host has no {' or '.join(missing)} to upgrade."
        warnings = [Problem("not_installed", cause, "`gpufleet apply` installs what is missing.")] if missing else []
        # In a real run the roles report the changes as they make them.
        return Plan(changes if dry_run else [], warnings=warnings, values=values)

    def begin(self, drain_deadline: float) -> None:
        self.state.drain_deadline = drain_deadline
        self._enter("out_of_service")

    def change(self) -> None:
        self.state.touched = True
        self._enter("out_of_service")

    def recover(self, context: Context, problems: Collection[Problem]) -> dict[str, bool]:
        """After a failed step: whether to drain the host again, roll it back, and return it to its schedulers."""
        touched = self.state.touched
        goes_back = touched and not self.state.one_way
        self._save_record(*problems, **(versions.former_settings(context, self.state.before) if goes_back else {}))
        self._enter("out_of_service")
        return {"drains": touched, "goes_back": goes_back, "returns": goes_back or not touched}

    def finish(self) -> None:
        """The host is back in service. Any problem stops the rollout, unless the host was only too busy to drain."""
        state, codes = self.state, {problem["code"] for problem in self.record.problems}
        if codes and state.touched:
            shown = ", ".join(f"{part} {state.before[part]['version']}" for part in state.parts)
            cause = f"The upgrade failed on this node, which is back on {shown}. The rollout has stopped."
            self._save_record(Problem("rolled_back", cause, "Choose other versions, or mend the cause and run again."))
        busy = codes == {"drain_timeout"} and not state.touched
        self._enter("skipped" if busy else "failed" if codes else "upgraded" if state.parts else "skipped")

    def give_up(self, problems: Collection[Problem]) -> None:
        self._save_record(*problems)
        self._enter("out_of_service" if self.state.stage == "out_of_service" or self.state.resumed else "skipped")

    def report(self) -> list[Problem]:
        """The host's warnings. One that a failure left out of service gets a problem instead."""
        stage, may_reboot = self.state.stage, self.record.overrides.get("gpufleet_reboot") is not False
        if stage == "out_of_service" and self.record.problems:
            cause = "This node could not be brought back, so it stays drained. The rollout has stopped."
            remedy = "Mend the cause and run again, with these pins or the old."
            self._save_record(Problem("left_drained", cause, remedy))
        elif stage == "out_of_service" and self.state.head and not may_reboot:
            cause = "A reboot of this host would end jobs that run on other nodes."
            return [Problem("head_reboot", cause, "When none run, consent with gpufleet_restart=true too.")]
        elif stage == "waiting":
            cause = f"This node was not upgraded, since the rollout stopped at {', '.join(self.rollout.blockers())}."
            return [Problem("not_upgraded", cause, "Run again once that is settled.")]
        return []
