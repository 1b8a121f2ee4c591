"""Brings a Cloudera cluster's YARN to GPU scheduling, or back: read, refuse, write, restart."""

from typing import Any, Mapping, Sequence

from .._core.report import Change, Pending, Problem, Refusal, result
from .._yarn_gpu import rules
from . import restarts
from .client import ApiError, Client, each, no_rights, path
from .cluster import Entity, Yarn
from .commands import Commands
from .plan import Plan
from .writes import Write

CANNOT_CONFIGURE = {
    "ROLE_AUDITOR",
    "ROLE_BDR_ADMIN",
    "ROLE_DASHBOARD_USER",
    "ROLE_KEY_ADMIN",
    "ROLE_LIMITED",
    "ROLE_NAVIGATOR_ADMIN",
    "ROLE_OPERATOR",
    "ROLE_USER",
    "ROLE_USER_ADMIN",
}
CANNOT_CONFIGURE_HOSTS = CANNOT_CONFIGURE | {"ROLE_LIMITED_CLUSTER_ADMIN"}


def _is_on_host(write: Write) -> bool:
    return write.resource.startswith("/hosts/")


def _check_user_roles(client: Client, writes: Sequence[Write]) -> None:
    """This reads only, so check mode can do it. Not every user may see their own roles."""
    user = client.optional(path("users", client.username)) or {}
    held = {role.get("name") for role in user.get("authRoles") or []}
    if held and held <= (CANNOT_CONFIGURE_HOSTS if any(map(_is_on_host, writes)) else CANNOT_CONFIGURE):
        raise Refusal(no_rights("{} has only {}.".format(client.username, ", ".join(sorted(held)))))


def _probe_rights(yarn: Yarn, writes: Sequence[Write]) -> None:
    """An update of no keys changes nothing, and needs the same rights as a real one."""
    on_hosts = [yarn.host_config_path(next(iter(yarn.nodemanagers)))] if any(map(_is_on_host, writes)) else []
    for resource in (*on_hosts, f"{yarn.path}/config"):
        try:
            yarn.client.call("PUT", resource, {"items": []})
        except ApiError as error:
            if error.status != 400:
                raise


class Convergence:
    def __init__(self, client: Client, asked: Mapping[str, Any], check_mode: bool) -> None:
        self._client, self._asked, self._check_mode = client, asked, check_mode
        self._changes: list[Change] = []
        self._pending: list[Pending] = []
        self._warnings: list[Problem] = []
        # Hosts are keys, because Ansible masks a password wherever it occurs in a value, even within a host's name.
        self._values: dict[str, Any] = {"switch_cgroups": {}, "expected": {}}

    def run(self) -> "tuple[dict[str, Any], dict[str, Any]]":
        """The result, and the module's own return values. A failure reports the changes that were made before it."""
        problems: Sequence[Problem] = ()
        try:
            self._converge()
        except Refusal as refusal:
            problems = refusal.problems
        values = dict(self._values, diff=rules.as_diff(self._changes))
        return result(self._changes, self._pending, problems, self._warnings), values

    def _converge(self) -> None:
        asked = self._asked
        if asked["batch_size"] < 1 or not asked["hosts"]:
            cause = "The restart's batch size is below 1." if asked["hosts"] else "No host is listed."
            raise Refusal(Problem("inventory_value", cause, "Give 1 or more."))
        if self._client.connect().root.startswith("http:"):
            cause = "Cloudera Manager was reached without TLS, so the password crossed the network in the clear."
            self._warnings.append(Problem("cm_plain_http", cause, "Turn TLS on there, and give an https address."))
        yarn = Yarn(self._client, asked["cluster"])
        commands = Commands(yarn, asked["seconds"])
        if restarts.marked(yarn) and not self._check_mode and commands.wait_for_others():
            yarn.refresh()
        plan = Plan(yarn, asked["hosts"], asked["accept_nobody"])
        self._warnings += plan.warnings
        writes = [write for stage in plan.stages for write in stage]
        if writes:
            _check_user_roles(self._client, writes)
        if writes and not self._check_mode:
            _probe_rights(yarn, writes)
        if plan.to_switch and not self._check_mode:
            self._values["switch_cgroups"] = dict.fromkeys(plan.to_switch, True)
            return
        self._changes += [Change(f"cgroups of {name}", "v2", "v1, by a reboot") for name in plan.to_switch]
        if self._check_mode:
            self._predict(yarn, plan, writes)
        else:
            self._write(yarn, plan, commands)

    def _send(self, stage: Sequence[Write]) -> None:
        def send(write: Write) -> None:
            self._client.call(write.method, write.resource, write.body)
            self._changes.extend(write.changes)

        each(send, stage)

    def _restart(self, yarn: Yarn, commands: Commands, roles: Sequence[Entity]) -> None:
        restarts.restart(yarn, commands, roles, self._asked["batch_size"])
        self._changes += restarts.changes(roles, [])

    def _predict(self, yarn: Yarn, plan: Plan, writes: Sequence[Write]) -> None:
        changes = [change for write in writes for change in write.changes]
        self._changes += changes
        if changes and self._asked["restart"]:
            self._changes.append(Change("YARN's roles that this makes stale", "running", "restarted"))
        elif changes:
            self._pending.append(Pending("restart", "YARN", "these changes take effect only after one."))
        elif restarts.marked(yarn):
            roles, clients = restarts.due(yarn, [], plan.gpu_roles), restarts.stale_clients(yarn)
            if self._asked["restart"]:
                self._changes += restarts.changes(roles, clients)
            else:
                self._pending += restarts.pending(roles, clients)

    def _write(self, yarn: Yarn, plan: Plan, commands: Commands) -> None:
        changes = [change for stage in plan.stages for write in stage for change in write.changes]
        if changes:
            commands.wait_for_others()
        for stage in [restarts.mark(yarn, restarts.WRITING) if changes else [], *plan.stages]:
            self._send(stage)
        if not (changes or restarts.marked(yarn)):
            self._warnings += restarts.foreign_staleness(yarn)
            self._values["expected"] = plan.expected
            return

        if changes or restarts.marked(yarn) == restarts.WRITING:
            restarts.await_staleness(yarn, plan.newcomers)
            self._send(restarts.mark(yarn, restarts.DUE))
        roles, clients = restarts.due(yarn, plan.newcomers, plan.gpu_roles), restarts.stale_clients(yarn)
        if (roles or clients) and not self._asked["restart"]:
            self._pending += restarts.pending(roles, clients)
            return
        self._restart(yarn, commands, roles)
        if roles:  # Staleness from the last writes may have shown only meanwhile.
            yarn.refresh()
            done = {role["name"] for role in roles}
            self._restart(yarn, commands, [role for role in restarts.stale_roles(yarn) if role["name"] not in done])
        clients = restarts.stale_clients(yarn)
        restarts.deploy(yarn, commands, clients)
        self._changes += restarts.changes([], clients)
        self._send(restarts.mark(yarn, restarts.DUE, "DELETE"))
        self._values["expected"] = plan.expected
