"""Brings a service's files and units to their wanted state."""

import os
from functools import partial
from glob import glob
from typing import Any, Iterator, Mapping

from . import files, trees
from .files import Step
from .processes import running
from .report import Change, Pending, Problem, Refusal, result
from .systemd import UNITS, Systemd, drop_void_record, file_of, is_running, runs_other_files, unit_path, unit_text

ROOT_FILE = {"owner": "root", "group": "root", "mode": "0644"}
SHARED_FOLDERS = ("/etc/gpufleet", "/opt/gpufleet", "/var/lib/gpufleet")
"""Every daemon passes through these to its own files."""


def _remove_tree(tree: str) -> None:
    trees.remove(tree)
    files.prune(os.path.dirname(tree))


class Convergence:
    """Compares first and changes afterwards, so check mode and a real run take the same decisions."""

    def __init__(self, module: Any) -> None:
        self._module = module
        self._wanted = wanted = module.params
        self._systemd = Systemd(module)
        self._states = self._systemd.states([unit["name"] for unit in wanted["units"]] + wanted["absent_units"])
        units = [dict(ROOT_FILE, path=file_of(unit), content=unit_text(unit)) for unit in wanted["units"]]
        self._files = wanted["files"] + units
        self._future = {item["path"]: (item.get("secret_content") or item["content"]).encode() for item in self._files}
        self._pending: list[Pending] = []
        self._warnings: list[Problem] = []

    def _systemctl(self, change: Change, *command: str) -> Step:
        return Step(change, partial(self._call, *command))

    def _call(self, *command: str) -> None:
        self._systemd.run(*command)

    def _stop_steps(self) -> Iterator[Step]:
        for name in self._wanted["absent_units"]:
            state, has_file = self._states[name], os.path.exists(unit_path(name))
            if not has_file and not is_running(state):
                continue
            if is_running(state) and not self._wanted["restart"]:
                self._pending.append(Pending("restart", name, "it is to be removed, but may be running jobs."))
                continue
            verb = ["disable", "--now"] if has_file else ["stop"]  # A unit outlives its deleted file.
            yield self._systemctl(Change(name, state["ActiveState"], None), *verb, name)
            links = [] if has_file else glob(f"{UNITS}/*.wants/{name}")
            yield from filter(None, map(files.removal_step, [unit_path(name), *links]))

    def _file_steps(self) -> Iterator["Step | None"]:
        shared = [dict(ROOT_FILE, path=path, mode="0755") for path in SHARED_FOLDERS if os.path.isdir(path)]
        yield from map(files.directory_step, shared * bool(self._wanted["units"]) + self._wanted["directories"])
        yield from map(files.file_step, self._files)
        for step in filter(None, map(files.link_step, self._wanted["links"])):
            self._warnings += trees.left_behind(step.change.before or "", step.change.after or "")
            yield step
        yield from map(files.removal_step, self._wanted["absent_paths"])
        yield from (files.removal_step(path, surely_ours=True) for path in self._wanted["absent_files"])
        for tree in self._wanted["absent_trees"]:
            if trees.has_manifest(tree):
                yield Step(Change(tree, "present", None), partial(_remove_tree, tree))
            elif os.path.isdir(tree):
                self._warnings.append(trees.unlisted(tree))

    def _is_stale(self, unit: Mapping[str, Any]) -> bool:
        if unit["broken"] or runs_other_files(unit, self._future):
            return True
        return bool(unit["probe"] and self._module.run_command(unit["probe"])[0])

    def _may_restart(self, unit: Mapping[str, Any]) -> bool:
        is_idle = unit["runs_no_jobs"] or (unit["idle_without"] and not running(unit["idle_without"]))
        return bool(self._wanted["restart"] or is_idle)

    def _unit_steps(self, unit: Mapping[str, Any]) -> Iterator[Step]:
        name, state = unit["name"], self._states[unit["name"]]
        if state["UnitFileState"] != "enabled":
            yield self._systemctl(Change(f"{name} at boot", state["UnitFileState"] or None, "enabled"), "enable", name)
        if not is_running(state):
            yield self._systemctl(Change(name, "stopped", "running"), "restart", name)
        elif self._is_stale(unit):
            if unit["reload"]:
                yield self._systemctl(Change(name, "running", "reloaded"), "reload", name)
            elif self._may_restart(unit):
                yield self._systemctl(Change(name, "running", "restarted"), "restart", name)
            else:
                why = "it has stopped working" if unit["broken"] else "its configuration changed"
                reason = f"{why} while jobs may be running. Run again when idle, or set gpufleet_restart=true."
                self._pending.append(Pending("restart", name, reason))

    def run(self) -> "tuple[dict[str, Any], list[dict[str, str]]]":
        """The result, and the differences in files."""
        on_disk = [*self._stop_steps(), *filter(None, self._file_steps())]
        on_units = [step for unit in self._wanted["units"] if not unit["paused"] for step in self._unit_steps(unit)]
        if self._pending and self._wanted["hold"]:
            return result(pending=self._pending), []
        if not self._module.check_mode:
            self._apply(on_disk, on_units)
        steps = on_disk + on_units
        outcome = result([step.change for step in steps], self._pending, warnings=self._warnings)
        return outcome, [step.diff for step in steps if step.diff]

    def _apply(self, on_disk: "list[Step]", on_units: "list[Step]") -> None:
        for unit in self._wanted["units"]:
            drop_void_record(unit)
        for step in on_disk:
            try:
                step.apply()
            except (OSError, LookupError) as error:
                cause = f"{step.change.what} could not be written: {error}."
                raise Refusal(Problem("write_failed", cause, "Check the disk's free space and the path.")) from error
        unread = any(state["NeedDaemonReload"] == "yes" for state in self._states.values())
        if unread or any(step.change.what.startswith(UNITS) for step in on_disk):
            self._systemd.run("daemon-reload")
        for step in on_units:
            step.apply()
