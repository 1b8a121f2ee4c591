"""Makes this host a node of a Tracker, or takes it out."""

import os
import re
from typing import Any, Mapping

from .._core import files
from .._core.drain_marks import mark_of
from .._core.report import Change, Pending, Problem, Refusal, result
from .._core.service import ROOT_FILE
from .._core.waiting import wait_until
from . import scheduler as pj2
from .host import CLUSTER_FILE, LAUNCHER_UNIT, NODE_FILE, NODE_NAME, read_json
from .launcher import Identity, Launcher

FORGET_SECONDS = 50  # The Tracker lists a killed Launcher as alive until its heartbeat is 45 s late.


def check_identity(wanted: Identity, usable_gpus: int) -> None:
    if not re.fullmatch(NODE_NAME, wanted.name) or wanted.name == "any":
        remedy = "Use up to 200 letters, digits, `.`, `_` and `-`, and not the word `any`."
        raise Refusal(Problem("inventory_pj2_name", f"{wanted.name[:200]!r} cannot name a PJ2 node.", remedy))
    if wanted.cores < 1 or wanted.gpus < 0:
        raise Refusal(Problem("inventory_value", f"There is no node {wanted}.", "Give 1 core or more, 0 GPUs or more."))
    if wanted.gpus > usable_gpus:  # PJ2 takes any number, and the tasks that are sent for them fail.
        cause = f"{wanted.name} is to offer {wanted.gpus} GPUs, but PJ2 can use {usable_gpus} on this host."
        remedy = "The role pj2 exposes the healthy GPUs of a host in the group gpu, and only in a build from source."
        raise Refusal(Problem("gpus_missing", cause, remedy))


class Registration:
    def __init__(self, asked: Mapping[str, Any], launcher: Launcher, check_mode: bool) -> None:
        self._asked, self._launcher, self._check_mode = asked, launcher, check_mode
        self._cluster = cluster = read_json(CLUSTER_FILE) or {}
        usable = len(cluster.get("gpus", []))
        cores = len(os.sched_getaffinity(0)) if asked["cores"] is None else asked["cores"]
        self._wanted = Identity(asked["name"], cores, usable if asked["gpus"] is None else asked["gpus"])
        check_identity(self._wanted, usable if cluster and asked["state"] == "present" else self._wanted.gpus)
        self._summary = pj2.read(asked["url"])
        self._running = launcher.running()
        ours = self._running or launcher.configured()
        self._our_name = ours.name if ours else None
        self._listed = launcher.listed(self._wanted.name)

    def _taken(self) -> Refusal:
        cause = f"The Tracker already has a node {self._listed}, and it is not this host's Launcher."
        remedy = "Give this host another name, or stop that Launcher. One that was killed is forgotten within a minute."
        return Refusal(Problem("name_taken", cause, remedy))

    def _check_name(self) -> None:
        """The Tracker gives a name to the last Launcher that registers it, and does not notify the previous one."""
        if self._listed and (self._our_name != self._wanted.name or self._running not in (None, self._listed)):
            raise self._taken()

    def _busy(self, restarting: bool) -> bool:
        """While a node is away, the Tracker fails every queued job that cannot run without it."""
        summary = pj2.read(self._asked["url"])
        node = summary.node(self._our_name) if self._running else None
        in_use = node is not None and node.state == "ready" and (not node.idle or (restarting and summary.has_queue))
        return in_use or bool(self._running and self._launcher.tasks())

    def _may_stop(self, restarting: bool) -> bool:
        """Wait for the node's tasks. False means that the change has to wait for another run."""
        seconds, policy = self._asked["wait"], self._asked["when_busy"]
        if self._check_mode:
            return policy != "defer" or not self._busy(restarting)
        if wait_until(lambda: not self._busy(restarting), seconds):
            return True
        if policy == "fail":
            cause = f"{self._our_name} still had tasks after {seconds} s, so it was left as it was."
            raise Refusal(Problem("drain_timeout", cause, "Run again later, raise `wait`, or set when_busy=kill."))
        if policy == "kill":
            self._launcher.halt()
            self._launcher.stop()
        return bool(policy == "kill")

    def _deferred(self) -> "dict[str, Any]":
        reason = "it has to change while jobs run. Run again when idle, or set gpufleet_restart=true."
        return result(pending=[Pending("restart", LAUNCHER_UNIT, reason)])

    def _shown(self) -> "str | None":
        """The node before the change."""
        node = self._summary.node(self._our_name or self._wanted.name)
        if node and node.state == "down":
            return f"{node.name} FAILED"
        if node and self._running:
            return str(Identity(node.name, node.cores, node.gpus))
        return f"{node.name} stale" if node else None

    def _register(self) -> None:
        """Restart the Launcher. Its old entry must leave the Tracker first, or it would be mistaken for the new one."""
        self._launcher.halt()
        if not wait_until(lambda: not self._launcher.listed(self._wanted.name), FORGET_SECONDS):
            self._launcher.close()
            raise self._taken()
        self._launcher.start(self._wanted, self._asked["timeout"])

    def _check_present(self) -> None:
        if not self._launcher.installed and not self._check_mode:
            cause = f"This host has no {LAUNCHER_UNIT} to register with."
            raise Refusal(Problem("pj2_missing", cause, "Run the roles pj2 and pj2_launcher on it first."))
        release = self._cluster.get("version")
        if release and release != self._summary.release and not self._check_mode:
            cause = f"This host has PJ2 {release} but the Tracker runs {self._summary.release}, and they cannot talk."
            raise Refusal(Problem("release_mismatch", cause, "Run on the whole cluster, when it is idle."))
        self._check_name()

    def present(self) -> "dict[str, Any]":
        self._check_present()
        launcher, wanted = self._launcher, self._wanted
        steps = list(filter(None, [files.file_step(dict(ROOT_FILE, path=NODE_FILE, content=wanted.as_file()))]))
        if os.path.exists(mark_of(launcher.scheduler)):
            pass  # It is drained, and returns as `wanted` when it is resumed.
        elif self._listed != wanted or launcher.outdated(wanted):
            if not self._may_stop(restarting=True):
                return self._deferred()
            before = self._shown()
            after = f"{wanted}, restarted" if before == str(wanted) else str(wanted)
            steps.append(files.Step(Change("pj2 node", before, after), self._register))
        elif launcher.state()["UnitFileState"] != "enabled":
            steps.append(files.Step(Change(f"{LAUNCHER_UNIT} at boot", "disabled", "enabled"), launcher.enable))
        return self._apply(steps)

    def _leave(self) -> None:
        self._launcher.close()
        # A task that the Tracker placed at the last moment, or one of an earlier Launcher, runs to its end.
        wait_until(lambda: not self._launcher.tasks(), self._asked["wait"])
        if not wait_until(lambda: not self._launcher.listed(self._wanted.name), FORGET_SECONDS):
            raise self._taken()

    def absent(self) -> "dict[str, Any]":
        self._check_name()
        if self._our_name != self._wanted.name:
            return result()
        if not self._may_stop(restarting=False):
            return self._deferred()
        leave = files.Step(Change("pj2 node", self._shown() or "stopped", None), self._leave)
        return self._apply([leave, *filter(None, [files.removal_step(NODE_FILE)])])

    def _apply(self, steps: "list[files.Step]") -> "dict[str, Any]":
        for step in [] if self._check_mode else steps:
            step.apply()
        return result([step.change for step in steps])
