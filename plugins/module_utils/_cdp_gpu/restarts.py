"""Finds what runs on a stale configuration, and restarts it a few roles at a time.

A tag on the service says that changes of ours wait for a restart. It is set before the first write and removed after
the last restart. So an interrupted run is completed, and staleness that is only somebody else's restarts nothing.
"""

from typing import Iterator, Sequence

from .._core.report import Change, Pending, Problem
from .._core.waiting import attempts
from .client import ApiError
from .cluster import Entity, Yarn, hostname, tags
from .commands import SLOWEST_POLL, Commands
from .plan import in_service
from .writes import Write, tag

TAG = "gpufleet_restart"
WRITING, DUE = "writing", "due"
STALENESS_SECONDS = 60


def mark(yarn: Yarn, value: "str | None", method: str = "PUT") -> "list[Write]":
    return tag(yarn.path, {TAG: value}, method)


def marked(yarn: Yarn) -> "str | None":
    return tags(yarn.service).get(TAG)


def stale_roles(yarn: Yarn) -> "list[Entity]":
    return [
        role
        for role in yarn.roles
        if role.get("roleState") == "STARTED" and role.get("configStalenessStatus", "FRESH") != "FRESH"
    ]


def stale_clients(yarn: Yarn) -> "list[Entity]":
    """Spark's client configuration holds a copy of YARN's."""
    return [item for item in (yarn.service, *yarn.sparks) if item.get("clientConfigStalenessStatus") == "STALE"]


def await_staleness(yarn: Yarn, roles: Sequence[str]) -> None:
    """Wait for Cloudera Manager to recompute staleness, which it does in the background while still saying FRESH.

    It is done when the set of stale roles has changed since `yarn` was last read and includes all running `roles`.
    """
    before = {role["name"] for role in stale_roles(yarn)}
    for _ in attempts(STALENESS_SECONDS, 0.1, SLOWEST_POLL):
        yarn.refresh()
        stale = {role["name"] for role in stale_roles(yarn)}
        running = {role["name"] for role in yarn.roles if role.get("roleState") == "STARTED"}
        if (stale != before and running.intersection(roles) <= stale) or not running:
            return


def _label(role: Entity) -> str:
    return f"{role['type']} on {hostname(role)}"


def _some(roles: Sequence[Entity]) -> str:
    return ", ".join(map(_label, roles[:5])) + (f" and {len(roles) - 5} more" if len(roles) > 5 else "")


def pending(roles: Sequence[Entity], clients: Sequence[Entity]) -> "list[Pending]":
    names = ", ".join(service["name"] for service in clients)
    parts = [*([_some(roles)] if roles else []), *([f"the client configuration of {names}"] if clients else [])]
    reason = "stale: {}. Restart in Cloudera Manager, or set gpufleet_restart=true.".format("; ".join(parts))
    return [Pending("restart", "YARN", reason)] if parts else []


def foreign_staleness(yarn: Yarn) -> "list[Problem]":
    roles = stale_roles(yarn)
    cause = f"YARN is stale from changes that are not gpufleet's, so nothing was restarted: {_some(roles)}."
    return [Problem("cm_stale", cause, "Review them in Cloudera Manager, and restart there.")] if roles else []


def due(yarn: Yarn, known: Sequence[str], gpu_roles: Sequence[str]) -> "list[Entity]":
    """The stale roles, the running ones `known` to be so, and GPU NodeManagers that a failed restart left stopped."""
    stale = {role["name"] for role in stale_roles(yarn)}.union(known)
    return [
        role
        for role in yarn.roles
        if (role.get("roleState") == "STARTED" and role["name"] in stale)
        or (role.get("roleState") == "STOPPED" and role["name"] in gpu_roles and in_service(role))
    ]


def changes(roles: Sequence[Entity], clients: Sequence[Entity]) -> Iterator[Change]:
    yield from (Change(_label(role), "stale", "restarted") for role in roles)
    yield from (Change(f"client configuration of {service['name']}", "stale", "deployed") for service in clients)


def _rolled(yarn: Yarn, commands: Commands, names: Sequence[str], batch: int) -> bool:
    licence = yarn.client.optional("/cm/license")
    features = (licence or {}).get("features") or []
    if licence is None or any(item["name"] == "ROLLING_RESTART" and not item["enabled"] for item in features):
        return False
    arguments = {"restartRoleNames": list(names), "slaveBatchSize": batch, "slaveFailCountThreshold": 0}
    try:
        commands.run(f"{yarn.path}/commands/rollingRestart", arguments)
    except ApiError as error:
        if error.status in (400, 403):  # The licence has lapsed, or lacks the feature.
            return False
        raise
    return True


def restart(yarn: Yarn, commands: Commands, roles: Sequence[Entity], batch: int) -> None:
    """ResourceManagers go first, the standby ahead, so that they know GPUs before a NodeManager offers any."""
    masters = [role for role in roles if role["type"] != "NODEMANAGER"]
    for role in sorted(masters, key=lambda role: role.get("haStatus") == "ACTIVE"):
        commands.on_roles("restart", [role["name"]])
    workers = [role for role in roles if role["type"] == "NODEMANAGER"]
    stopped = [role["name"] for role in workers if role["roleState"] == "STOPPED"]
    running = [role["name"] for role in workers if role["roleState"] != "STOPPED"]
    if stopped:
        commands.on_roles("start", stopped)
    if running and not _rolled(yarn, commands, running, batch):
        for start in range(0, len(running), batch):
            commands.on_roles("restart", running[start : start + batch])


def deploy(yarn: Yarn, commands: Commands, services: Sequence[Entity]) -> None:
    for service in services:
        # A list of some roles would deactivate the configuration of the others.
        commands.run(f"{yarn.path_of(service)}/commands/deployClientConfig", {"items": []})
