"""Starts Cloudera Manager's commands and waits for them."""

from typing import Any, Iterator, Sequence

from .._core.report import Problem, Refusal
from .._core.waiting import attempts
from .client import Client
from .cluster import Entity, Yarn

SLOWEST_POLL = 5


class Commands:
    """Runs commands on a YARN service, each with a timeout of `seconds`."""

    def __init__(self, yarn: Yarn, seconds: int) -> None:
        self._yarn, self._client, self._seconds = yarn, yarn.client, seconds

    def _ended(self, command: Entity) -> Entity:
        for number in attempts(self._seconds, 0.1, SLOWEST_POLL):
            if number:
                command = self._client.call("GET", f"/commands/{command['id']}")
            if not command["active"] or command["id"] == -1:
                return command
        cause = "Cloudera Manager's command {name} ({id}) still runs after {0} s.".format(self._seconds, **command)
        raise Refusal(Problem("cm_command_timeout", cause, "It goes on there. Run again once it has ended."))

    def wait_for_others(self) -> bool:
        """Let YARN's running commands end, such as a restart from an interrupted run. True if there were any."""
        running = self._client.items(f"{self._yarn.path}/commands")
        for command in running:
            self._ended(command)
        return bool(running)

    def run(self, resource: str, body: Any) -> None:
        """Start a command and wait for it. A role command starts several, and all are waited for despite errors."""
        reply = self._client.call("POST", resource, body)
        failures = list(reply.get("errors") or [])
        for command in [reply] if "id" in reply else reply.get("items") or []:
            ended = self._ended(command)
            failures += [] if ended.get("success") else _reasons(self._client, ended)
        if failures:
            cause = "Cloudera Manager could not {}. {}".format(resource.rpartition("/")[2], " ".join(failures))
            remedy = "Nothing more was restarted. Correct that, start any role that is stopped, and run again."
            raise Refusal(Problem("cm_command_failed", cause, remedy))

    def on_roles(self, verb: str, names: Sequence[str]) -> None:
        self.run(f"{self._yarn.path}/roleCommands/{verb}", {"items": list(names)})


def _reasons(client: Client, command: Entity) -> Iterator[str]:
    """A parent says only that a step failed. The reason is with its deepest failed child."""
    children = (command.get("children") or {}).get("items") or []
    failed = [child for child in children if not child.get("success")]
    for child in failed[:5]:
        yield from _reasons(client, client.call("GET", f"/commands/{child['id']}"))
    if not failed:
        where = (command.get("hostRef") or {}).get("hostname") or (command.get("roleRef") or {}).get("roleName")
        yield "{}{}: {}".format(command["name"], f" on {where}" if where else "", command.get("resultMessage"))
