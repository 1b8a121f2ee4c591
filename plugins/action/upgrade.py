"""The steps of `upgrade.yml`. `_rollout` makes the decisions, and this plugin makes the remote calls for them."""

from __future__ import annotations

import json
import time
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._core.collectors.upgrade import JOURNAL
from ..module_utils._core.files import MARK
from ..module_utils._core.report import Problem, Refusal, result
from ..module_utils._core.waiting import wait_until
from ..module_utils._nvidia_driver.busy import named
from ..plugin_utils._core import layout, targets
from ..plugin_utils._core.action import FleetAction, run_folder
from ..plugin_utils._core.crashes import problems_of
from ..plugin_utils._nvidia_driver.host import Host
from ..plugin_utils._rollout import versions
from ..plugin_utils._rollout.rollout import HostUpgrade, Rollout

POLL_SECONDS = 3
STEPS = ("read", "plan", "gate", "begin", "change", "recover", "finish", "give_up", "report")


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": STEPS, "required": True},
        "failure": {"type": "dict"},
        "canary": {"type": "bool", "default": False},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self.arguments, self.upgrade = arguments, HostUpgrade(self.host, self.store, Rollout(run_folder()))
        return getattr(self, f"_{arguments['step']}")() or result()

    def _on_node(self, module: str, **arguments: Any) -> dict[str, Any]:
        outcome = self.module(f"gpufleet.cluster.{module}", **arguments)
        if outcome.get("failed"):
            raise Refusal(*problems_of(outcome, "upgrade_step"))
        return outcome

    def _write_journal(self) -> None:
        text = json.dumps({"comment": MARK, **self.upgrade.state.journal}, indent=2)
        self._on_node("service", files=[{"path": JOURNAL, "content": f"{text}\n"}])

    def _read(self) -> dict[str, Any]:
        self.upgrade.read()
        return {"has_driver": "driver" in versions.installed(self.context())}

    def _plan(self) -> dict[str, Any]:
        every, groups = layout.targets(["all"]), self.variable("group_names")
        head, index = targets.is_head(every, groups), self.variables["ansible_play_hosts_all"].index(self.host)
        known_settings = layout.options(versions.ROLES.values())
        plan = self.upgrade.plan(self.context(), known_settings, head, index, self._task.check_mode)
        working = targets.worker_roles(every, groups, self.variable)
        on_java_or_cuda = self.upgrade.record.roles if {"cuda", "jdk"} & set(plan.values["parts"]) else []
        return {
            **plan.values,
            "schedulers": [role for role in working if layout.has_entry(role, "drain")],
            "to_prove_drained": [role for role in working if layout.has_entry(role, "prove_drained")],
            "to_prove_resumed": [role for role in working if layout.has_entry(role, "prove_resumed")],
            "to_reconfigure": [role for role in on_java_or_cuda if layout.has_entry(role, "reconfigure")],
            **self.announce(result(plan.changes, warnings=plan.warnings)),
        }

    def _gate(self) -> dict[str, Any]:
        return {"open": self.upgrade.rollout.may_start(self.variables["ansible_play_batch"], self.arguments["canary"])}

    def _begin(self) -> None:
        self.upgrade.begin(time.time() + self.settings()["gpufleet_drain_seconds"])
        self._write_journal()

    def _change(self) -> None:
        """Before a driver changes, wait for GPU processes that no scheduler started. They are never killed."""
        context, state = self.context(), self.upgrade.state

        def is_idle() -> bool:
            survey = self._on_node("survey", collect={"gpus": self.upgrade.record.needs["gpus"]})["survey"]
            context.survey["gpus"].update(survey["gpus"])
            return not Host(context).processes

        if "driver" in state.parts and not wait_until(is_idle, state.drain_deadline - time.time(), POLL_SECONDS):
            cause = f"These still use the GPUs, so the node was left as it was: {named(Host(context).processes)}."
            raise Refusal(Problem("drain_timeout", cause, "Run again later, or raise gpufleet_drain_seconds."))
        self.upgrade.change()
        self._write_journal()

    def _recover(self) -> dict[str, Any]:
        recovery = self.upgrade.recover(self.context(), problems_of(self.arguments["failure"], "upgrade_step"))
        try:
            self.module("ansible.builtin.ping")
        except AnsibleConnectionFailure:  # Any further task on an unreachable host would abort the playbook.
            return dict.fromkeys(recovery, False)
        return recovery

    def _finish(self) -> None:
        self._on_node("service", absent_paths=[JOURNAL])
        self.upgrade.finish()

    def _give_up(self) -> None:
        self.upgrade.give_up(problems_of(self.arguments["failure"], "upgrade_step"))

    def _report(self) -> dict[str, Any]:
        warnings = self.upgrade.report()
        installed = {part: found["version"] for part, found in versions.installed(self.context()).items()}
        return self.announce(result(warnings=warnings, versions=installed))
