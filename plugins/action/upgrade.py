"""The decisions of `upgrade.yml`: a step for each point in a host's turn. The playbook does the work in between."""

from __future__ import annotations

import json
import time
from functools import cached_property
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._core.collectors.upgrade import JOURNAL
from ..module_utils._core.files import MARK
from ..module_utils._core.report import Change, Problem, Refusal, result
from ..module_utils._nvidia_driver.busy import named
from ..plugin_utils._core import layout, targets
from ..plugin_utils._core.action import FleetAction, run_folder
from ..plugin_utils._core.crashes import problems_of
from ..plugin_utils._nvidia_driver.host import Host
from ..plugin_utils._rollout import moves
from ..plugin_utils._rollout.rollout import Rollout, Stage, Turn

POLL_SECONDS = 3
STEPS = ("read", "plan", "gate", "begin", "change", "recover", "finish", "give_up", "report")


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": STEPS, "required": True},
        "failure": {"type": "dict"},
        "canary": {"type": "bool", "default": False},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self.arguments = arguments
        outcome: dict[str, Any] = getattr(self, f"_{arguments['step']}")()
        return outcome

    @cached_property
    def rollout(self) -> Rollout:
        return Rollout(run_folder())

    @cached_property
    def turn(self) -> Turn:
        return self.rollout.load(self.host)

    def _enter(self, stage: Stage) -> None:
        self.turn.stage = stage
        self.rollout.save(self.host, self.turn)

    def _remember(self, *problems: Problem, **overrides: Any) -> None:
        """The host fails with `problems` at the playbook's end, once it is unlocked."""
        record = self.store.load(self.host)
        record.problems += [problem._asdict() for problem in problems]
        record.overrides.update(overrides)
        self.store.save(self.host, record)

    def _on_node(self, module: str, **arguments: Any) -> dict[str, Any]:
        outcome = self.module(f"gpufleet.cluster.{module}", **arguments)
        if outcome.get("failed"):
            raise Refusal(*problems_of(outcome, "upgrade_step"))
        return outcome

    def _write_journal(self) -> None:
        text = json.dumps({"comment": MARK, **self.turn.journal}, indent=2)
        self._on_node("service", files=[{"path": JOURNAL, "content": f"{text}\n"}])

    def _read(self) -> dict[str, Any]:
        """First of all, so that a host which an earlier run left out stops the rollout if it fails from here on."""
        record = self.store.load(self.host)
        record.upgrading, record.survey["in_run"] = True, False
        self.store.save(self.host, record)
        found = record.survey["upgrade"]
        self.turn.resumed = bool(found["journal"]) or any(found["drained"].values())
        self._enter("out" if self.turn.resumed else "left")
        return {"has_driver": "driver" in moves.installed(self.context())}

    def _plan(self) -> dict[str, Any]:
        context, turn = self.context(), self.turn
        settings, journal = context.settings, context.survey["upgrade"]["journal"] or {}
        known = layout.options(moves.ROLES.values())
        if unknown := [str(name) for name in settings["gpufleet_upgrade_former"] or () if name not in known]:
            cause = f"gpufleet_upgrade_former has the unknown key {', '.join(unknown)}."
            raise Refusal(Problem("inventory_value", cause, "Its keys are settings, such as nvidia_driver_source."))
        changes, have = list(moves.moves(context)), moves.installed(context)
        turn.parts = sorted({*(change.what for change in changes), *journal.get("parts", ())} & set(have))
        turn.before = {**have, **journal.get("before", {})}
        turn.touched = journal.get("touched", False)
        turn.one_way = "driver" in turn.parts and moves.is_one_way(context, turn.before)
        if turn.one_way and not settings["gpufleet_upgrade_one_way"]:
            raise Refusal(moves.no_way_back(turn.before))

        every, groups = layout.targets(["all"]), self.variable("group_names")
        turn.head, turn.batch = targets.is_head(every, groups), settings["gpufleet_upgrade_batch"]
        turn.place = self.variables["ansible_play_hosts_all"].index(self.host)
        if turn.head and not settings["gpufleet_restart"]:
            self._remember(gpufleet_reboot=False)
        due = bool(turn.parts) or turn.resumed
        self._enter("waiting" if due and not self._task.check_mode else "left")

        working = targets.worker_roles(every, groups, self.variable)
        on_java_or_cuda = self.store.load(self.host).roles if {"cuda", "jdk"} & set(turn.parts) else []
        values = {
            "parts": turn.parts,
            "before": turn.before,
            "resumed": turn.resumed,
            "schedulers": [role for role in working if layout.has_entry(role, "drain")],
            "to_prove_drained": [role for role in working if layout.has_entry(role, "prove_drained")],
            "to_prove_resumed": [role for role in working if layout.has_entry(role, "prove_resumed")],
            "to_reconfigure": [role for role in on_java_or_cuda if layout.has_entry(role, "reconfigure")],
            "check_first": due and "driver" in have and not turn.resumed and not Host(context).reboot,
        }
        changes += [Change("unfinished upgrade", "present", None)] if turn.resumed else []
        missing = [part for part in moves.ROLES if moves.managed(context, part) and part not in have]
        cause = f"This host has no {' or '.join(missing)} to upgrade."
        warnings = [Problem("not_installed", cause, "`gpufleet apply` installs what is missing.")] if missing else []
        # The roles report the changes as they make them.
        return {**values, **self.announce(result(changes if self._task.check_mode else [], warnings=warnings))}

    def _gate(self) -> dict[str, Any]:
        stopped = self.rollout.obstacles(self.variables["ansible_play_batch"])
        return {"open": not stopped and not (self.arguments["canary"] and self.rollout.has_canary())}

    def _begin(self) -> dict[str, Any]:
        self.turn.deadline = time.time() + self.settings()["gpufleet_drain_seconds"]
        self._enter("out")
        self._write_journal()
        return result()

    def _change(self) -> dict[str, Any]:
        """GPU work that no scheduler knows of is waited for too, but never ended."""
        context = self.context()
        while "driver" in self.turn.parts:
            survey = self._on_node("survey", collect={"gpus": self.store.load(self.host).needs["gpus"]})["survey"]
            context.survey["gpus"].update(survey["gpus"])
            if not (names := named(Host(context).processes)):
                break
            if time.time() > self.turn.deadline:
                cause = f"These still use the GPUs, so the node was left as it was: {names}."
                raise Refusal(Problem("drain_timeout", cause, "Run again later, or raise gpufleet_drain_seconds."))
            time.sleep(POLL_SECONDS)
        self.turn.touched = True
        self._enter("out")
        self._write_journal()
        return result()

    def _recover(self) -> dict[str, Any]:
        """After a failed step: whether the host is to be drained, to go back, and to return to its schedulers."""
        turn, context = self.turn, self.context()
        goes_back = turn.touched and not turn.one_way
        former = moves.former_settings(context, turn.before) if goes_back else {}
        self._remember(*problems_of(self.arguments["failure"], "upgrade_step"), **former)
        self._enter("out")
        try:
            self.module("ansible.builtin.ping")
        except AnsibleConnectionFailure:  # As after a reboot that hangs. Ansible would abandon the playbook.
            return {"drains": False, "goes_back": False, "returns": False}
        return {"drains": turn.touched, "goes_back": goes_back, "returns": goes_back or not turn.touched}

    def _finish(self) -> dict[str, Any]:
        """The host is back in service."""
        self._on_node("service", absent_paths=[JOURNAL])
        codes = {problem["code"] for problem in self.store.load(self.host).problems}
        if codes and self.turn.touched:
            shown = ", ".join(f"{part} {self.turn.before[part]['version']}" for part in self.turn.parts)
            cause = f"The upgrade failed on this node, which is back on {shown}. The rollout has stopped."
            self._remember(Problem("rolled_back", cause, "Choose other versions, or mend the cause and run again."))
        # Only a node that was merely busy lets the rollout go on.
        busy = codes == {"drain_timeout"} and not self.turn.touched
        self._enter("left" if busy else "failed" if codes else "upgraded" if self.turn.parts else "left")
        return result()

    def _give_up(self) -> dict[str, Any]:
        self._remember(*problems_of(self.arguments["failure"], "upgrade_step"))
        self._enter("out" if self.turn.stage == "out" or self.turn.resumed else "left")
        return result()

    def _report(self) -> dict[str, Any]:
        record, warnings = self.store.load(self.host), []
        if self.turn.stage == "out" and record.problems:
            cause = "This node could not be brought back, so it stays drained. The rollout has stopped."
            self._remember(Problem("left_drained", cause, "Mend the cause and run again, with these pins or the old."))
        elif self.turn.stage == "out" and self.turn.head and record.overrides.get("gpufleet_reboot") is False:
            cause = "A reboot of this host would end jobs that run on other nodes."
            warnings.append(Problem("head_reboot", cause, "When none run, consent with gpufleet_restart=true too."))
        elif self.turn.stage == "waiting":
            cause = f"This node was not upgraded, since the rollout stopped at {', '.join(self.rollout.obstacles())}."
            warnings.append(Problem("not_upgraded", cause, "Run again once that is settled."))
        versions = {part: found["version"] for part, found in moves.installed(self.context()).items()}
        return self.announce(result(warnings=warnings, versions=versions))
