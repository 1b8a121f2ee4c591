"""The steps of `common/status.yml`. The roles read their schedulers in between."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._core.report import Problem, Refusal, result
from ..plugin_utils._core import layout, targets
from ..plugin_utils._core.action import FleetAction, run_folder
from ..plugin_utils._core.crashes import problems_of
from ..plugin_utils._core.network import choose_address
from ..plugin_utils._core.notices import drain_notices
from ..plugin_utils._core.status import Findings, Worker, compare
from ..plugin_utils._core.store import PerHostStore, Record
from ..plugin_utils._pj2_launcher.plan import node_name


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["ask", "compare", "give_up", "report"], "required": True},
        "target": {"type": "str"},
        "scheduler": {"type": "dict"},
        "failure": {"type": "dict"},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self.arguments = arguments
        self.groups: Mapping[str, list[str]] = self.variables["groups"]
        self.answers = PerHostStore(run_folder() / "answers", Record)
        self.findings = PerHostStore(run_folder() / "findings", Findings)
        outcome: dict[str, Any] = getattr(self, f"_{arguments['step']}")()
        return outcome

    @cached_property
    def targets(self) -> dict[str, Any]:
        chosen = layout.targets(self.variable("__gpufleet_targets", ["all"]))
        return {name: target for name, target in chosen.items() if "status" in target}

    @cached_property
    def in_run(self) -> set[str]:
        return set(self.variables["ansible_play_hosts_all"])

    def _is_removed(self, target: Mapping[str, Any], host: str) -> bool:
        return any(
            self.variables["hostvars"][host].get(name) == "absent" for name in target["status"].get("removed_by", ())
        )

    def _head(self, target: Mapping[str, Any]) -> str:
        return next(host for group in target["status"]["read_on"] for host in self.groups.get(group, ()))

    def _to_read(self) -> Iterator[dict[str, str]]:
        """A scheduler is this host's to read if it is the head or, without the head, the run's first member."""
        for name, target in self.targets.items():
            members = (host for group in target["groups"] for host in self.groups.get(group, ()) if host in self.in_run)
            if (first := next(members, None)) is None:
                continue
            head = self._head(target)
            if self.host == (head if head in self.in_run else first) and not all(
                self._is_removed(target, host) for host in self.groups.get(target["workers"], [head])
            ):
                yield {"target": name, "role": target["status"]["role"], "host": head}

    def _ask(self) -> dict[str, Any]:
        """Learn the node's names, and whether gpufleet has drained it. One that does not answer is only warned of."""
        problems = list(targets.shape_problems(self.targets, self.groups))
        if problems := problems or list(targets.missing_workers(self.targets, self.groups, self.variables["hostvars"])):
            raise Refusal(*problems)
        try:
            units = [unit for target in self.targets.values() for unit in targets.worker_daemons(target)]
            needs = {"upgrade": {}, "os": {}, "firewall": {}, "daemons": {"units": units}}
            outcome = self.module("gpufleet.cluster.survey", collect=needs)
        except AnsibleConnectionFailure as error:
            outcome = {"msg": str(error)}
        if "survey" in outcome:
            self.answers.save(self.host, Record(outcome["survey"]))
            warnings = list(drain_notices(outcome["survey"]["upgrade"]))
        else:
            cause = f"This node could not be asked whether it is drained: {outcome.get('msg', '').strip()}"
            warnings = [Problem("node_unasked", cause, "Check that `ssh` reaches it.")]
        return {**self.announce(result(warnings=warnings)), "to_read": list(self._to_read())}

    def _aliases(self, name: str, host: str) -> list[str]:
        given, survey = self.variables["hostvars"][host], self.answers.load(host).survey
        chosen = given.get(self.targets[name]["status"].get("named_by", ""))
        ssh_host = str(given.get("ansible_host", host))
        aliases = [str(chosen).strip()] if chosen else [host, node_name(host, None)]
        if survey:
            address = choose_address(survey["os"]["interfaces"], given.get("gpufleet_address"), ssh_host)
            aliases += [address or ssh_host, survey["os"]["hostname"]]
        # The firewall of the host that reads has the addresses of nodes that are down, or outside the limit.
        admitted = self.answers.load(self.host).survey.get("firewall", {}).get("members", {}).get(name, {})
        return [*aliases, admitted.get(host, ssh_host), ssh_host]

    def _compare(self) -> dict[str, Any]:
        """A limit that holds workers is a question about those alone."""
        name, scheduler = self.arguments["target"], self.arguments["scheduler"]
        target = self.targets[name]
        hosts = self.groups[target["workers"]]
        judged = self.in_run.intersection(hosts) or set(hosts)
        workers = {}
        for host in hosts:
            survey = self.answers.load(host).survey
            daemons = (survey.get("daemons", {}).get(unit) for unit in targets.worker_daemons(target))
            workers[host] = Worker(
                self._aliases(name, host),
                expected=host in judged and not self._is_removed(target, host),
                drained=scheduler["name"] in survey.get("upgrade", {}).get("drained", {}),
                stopped=any(not state["running"] for state in filter(None, daemons)),
            )
        nodes, problems = compare(scheduler, workers)
        self.findings.save(name, Findings({host: list(problem) for host, problem in problems.items()}))
        self._fail_later(*(problem for host, problem in problems.items() if host not in self.in_run))
        return result(scheduler={**scheduler, "nodes": nodes, "host": self._head(target)})

    def _give_up(self) -> dict[str, Any]:
        self._fail_later(*problems_of(self.arguments["failure"], "scheduler_unreachable"))
        return result()

    def _fail_later(self, *problems: Problem) -> None:
        record = self.answers.load(self.host)
        record.problems += [problem._asdict() for problem in problems]
        self.answers.save(self.host, record)

    def _report(self) -> dict[str, Any]:
        found = (self.findings.load(name).problems.get(self.host) for name in self.targets)
        own = [Problem(*fields) for fields in found if fields]
        return result(problems=[*own, *(Problem(**item) for item in self.answers.load(self.host).problems)])
