"""Brings one host's Apache Hadoop to GPU scheduling, or back."""

import os
from typing import Any, Mapping

from .._core.files import Step
from .._core.report import Pending, Problem, Refusal, result
from .._core.systemd import UNITS, Systemd
from . import cgroup, installation, rules
from .account import run_as
from .editing import JOURNAL, Editor, Journal, replace
from .wanted import Isolation, Wanted

READERS = {
    "capacity-scheduler.xml": ["resourcemanager"],
    "resource-types.xml": ["resourcemanager"],
    "container-executor.cfg": [],  # The executor reads it anew for every container.
    "yarn-site.xml": ["nodemanager"],
}


class Convergence:
    """Compares first and changes afterwards, so check mode and a real run take the same decisions."""

    def __init__(self, module: Any) -> None:
        self._module = module
        self._asked: Mapping[str, Any] = module.params
        self._hadoop = installation.find(self._asked)
        self._journal = Journal()
        self._editor = Editor(self._journal)

    def _unit(self, daemon: str) -> "str | None":
        return self._hadoop.unit(daemon, self._asked[f"{daemon}_unit"])

    def _note_stale_daemons(self, gpu_node: bool) -> None:
        """A daemon is stale for as long as the process that ran when its files changed still runs."""
        journal, running = self._journal, {name: found.identity for name, found in self._hadoop.daemons.items()}
        journal.stale = {name: identity for name, identity in journal.stale.items() if running.get(name) == identity}
        for path, _ in self._editor.edited():
            name = os.path.basename(path)
            readers = READERS[name] + (["nodemanager"] if gpu_node and name == "resource-types.xml" else [])
            journal.stale.update({daemon: running[daemon] for daemon in readers if daemon in running})

    def run(self) -> "tuple[dict[str, Any], dict[str, Any]]":
        """The result, and the module's own return values."""
        wanted = Wanted(self._hadoop, self._asked) if self._asked["state"] == "present" else None
        isolation = wanted.isolation if wanted else None
        if wanted:
            self._editor.apply(wanted.settings)
            steps = list(filter(None, cgroup.steps(isolation, self._unit("nodemanager")))) if isolation else []
        else:
            self._editor.undo(".xml")
            steps = list(filter(None, cgroup.removal_steps()))
        self._note_stale_daemons(isolation is not None)
        # A NodeManager that still isolates GPUs could launch no container without the executor's settings.
        if not wanted and "nodemanager" not in self._journal.stale:
            self._editor.undo(".cfg")
        changes = [*self._editor.changes, *(step.change for step in steps)]
        if not self._module.check_mode and (changes or (not wanted and self._journal.found)):
            self._apply(steps, isolation, forget=not wanted)

        units = {daemon: self._unit(daemon) for daemon in self._journal.stale}
        restart = {daemon: unit for daemon, unit in units.items() if unit and self._asked["restart"]}
        pending = [_pending(daemon, unit) for daemon, unit in units.items() if daemon not in restart]
        values = {
            "gpus": wanted.gpus if wanted else 0,
            "restart": restart,
            "stale": sorted(set(units) - set(restart)),
            "diff": rules.as_diff(changes),
        }
        return result(changes, pending, warnings=wanted.warnings if wanted else []), values

    def _apply(self, steps: "list[Step]", isolation: "Isolation | None", forget: bool) -> None:
        """The cgroup is made just before yarn-site.xml comes to need it. A failure puts Hadoop's files back."""
        written = []
        try:
            self._journal.save()
            for path, data in self._editor.edited():
                if path.endswith("/yarn-site.xml") and not forget:
                    self._take(steps)
                    steps = []
                self._editor.write(path, data)
                written.append(path)
                if isolation and path == isolation.cfg:
                    _check_setup(isolation)
            self._take(steps)
            if forget:
                self._journal.forget(self._editor.undone)
                self._journal.save()
        except (OSError, Refusal) as error:
            for path in reversed(written):
                replace(path, self._editor.found[path])
            replace(JOURNAL, self._journal.found)
            if isinstance(error, Refusal):
                raise
            cause = f"Writing failed, and Hadoop's files are as they were: {error}."
            raise Refusal(Problem("write_failed", cause, "Check the disk's free space and the path.")) from error

    def _take(self, steps: "list[Step]") -> None:
        for step in steps:
            step.apply()
        if any(step.change.what.startswith(UNITS) for step in steps):
            Systemd(self._module).run("daemon-reload")


def _check_setup(isolation: Isolation) -> None:
    """The check that the NodeManager makes as it starts."""
    status, said = run_as(isolation.user.pw_name, [isolation.executor, "--checksetup"])
    if status:
        cause = f"`{isolation.executor} --checksetup` fails, so Hadoop's files are as they were: {said.strip()[-1000:]}"
        raise Refusal(Problem("container_executor", cause, "Correct that and run again."))


def _pending(daemon: str, unit: "str | None") -> Pending:
    how = (
        f"Restart {unit}, or set gpufleet_restart=true."
        if unit
        else f"No systemd unit of its own runs it: restart it as you usually do, or set yarn_gpu_{daemon}_unit."
    )
    return Pending("restart", f"the {daemon}", f"it runs on its earlier configuration. {how}")
