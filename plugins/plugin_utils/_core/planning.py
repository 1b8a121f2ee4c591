"""What a role's planner is given and what it returns. Planners are pure: they do no I/O and import no Ansible."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from ...module_utils._core.report import Change, Pending, Problem, Refusal

T = TypeVar("T")

Survey = Mapping[str, Any]
"""One host's state: collector name -> what that collector returned."""

Peers = Mapping[str, Survey]

Needs = dict[str, dict[str, Any]]
"""What to survey: collector name -> keyword arguments of its `collect`."""

Settings = Mapping[str, Any]
"""Inventory variables by their full names, templated, type-checked and with defaults filled in."""


def _as_set(peers: Peers, hosts: list[str]) -> frozenset[str]:
    return frozenset(hosts)


@dataclass(frozen=True)
class Context:
    """One host, as a planner sees it."""

    host: str
    survey: Survey
    settings: Settings
    """The arguments of all `roles`, and the shared `gpufleet_*` variables."""
    roles: frozenset[str]
    """Every role that this run gives the host, so that versions are chosen to suit them all."""
    peers: Peers = field(default_factory=dict)
    """Every host surveyed in this run, this one included."""
    play_hosts: Collection[str] = ()
    """The hosts within the run's limit, whether they answered or not."""
    cache: dict[Any, Any] = field(default_factory=dict, compare=False)
    """Common to all hosts that are planned in one step."""

    def once(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(peers, *arguments)`, worked out once for the cluster. The caller must not change the result.

        A planner does whatever grows with the number of hosts this way. Lists and mappings among the arguments are
        told apart by identity, so pass those of the settings, of a survey or of an earlier `once` as they are.
        """
        key = (
            function,
            *((id(item) if item else ()) if isinstance(item, (list, dict)) else item for item in arguments),
        )
        if key not in self.cache:
            self.cache[key] = function(self.peers, *arguments), arguments  # Kept, so that no identity is used again.
        found: T = self.cache[key][0]
        return found

    def as_set(self, hosts: list[str]) -> frozenset[str]:
        """For looking a host up in one of the settings' lists, in a time that does not grow with the cluster."""
        return self.once(_as_set, hosts)

    @property
    def predicted(self) -> Mapping[str, Any]:
        """In a dry run, the `predictions` of this host's earlier plans."""
        found: Mapping[str, Any] = self.survey.get("predicted", {})
        return found


@dataclass
class Plan:
    """How a host differs from the wanted state. A planner refuses by raising `Refusal`."""

    changes: list[Change] = field(default_factory=list)
    pending: list[Pending] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """For the report, such as `versions`."""
    values: dict[str, Any] = field(default_factory=dict)
    """For the role's tasks: each becomes a key of the registered result."""
    predictions: dict[str, Any] = field(default_factory=dict)
    """What later planners would find once this plan had been carried out. A dry run passes it on to them."""


def merged(*parts: Mapping[str, Any]) -> dict[str, Any]:
    """Combine `Needs`, or requests to `service`: mappings merge, lists join without repeats, else the last wins."""
    total: dict[str, Any] = {}
    for name, value in (item for part in parts for item in part.items()):
        if isinstance(value, Mapping):
            total[name] = merged(total.get(name) or {}, value)
        elif isinstance(value, list):
            earlier = total.get(name) or []
            total[name] = [*earlier, *(item for item in value if item not in earlier)]
        else:
            total[name] = value
    return total


def leaving(settings: Settings, survey: Survey, in_run: bool) -> list[str]:
    """The roles that a host is without after this run. Each peer's survey has them under `leaving`.

    `-e ROLE_state=absent` is true of hosts outside the limit too, but those keep whatever they have.
    """

    def is_gone(role: str) -> bool:
        signs = [survey[role][key] for key in ("version", "installed") if key in survey.get(role, {})]
        return bool(signs) and not any(signs)

    absent = (
        name.removesuffix("_state") for name in settings if name.endswith("_state") and settings[name] == "absent"
    )
    return [role for role in absent if in_run or is_gone(role)]


def require_whole_removal(
    context: Context, role: str, head: str, members: Iterable[str], member_roles: Collection[str] = ()
) -> None:
    """Refuse to remove a cluster's `head` while `members` stay. One in the run that is down is no obstacle.

    A member goes with any of `member_roles`, which by default is `role`.
    """
    peers, play_hosts, member_roles = context.peers, set(context.play_hosts), member_roles or [role]
    staying = [
        host
        for host in dict.fromkeys(members)
        if (set(member_roles).isdisjoint(peers[host]["leaving"]) if host in peers else host not in play_hosts)
    ]
    if staying:
        left = f"{next(iter(member_roles))} on {', '.join(staying[:5])}"
        cause = f"{role}_state is absent for the {head}, but this run would leave {left}."
        remedy = f"Remove it from all of these hosts in one run, with no limit that leaves any out, or keep the {head}."
        raise Refusal(Problem(f"inventory_{role}_state", cause, remedy))


def source(location: str) -> dict[str, Any]:
    """The `artifact` arguments for a user's URL, or path on the controller."""
    location = location.strip()
    if "://" in location:
        return {"name": PurePosixPath(unquote(urlsplit(location).path)).name, "urls": [location]}
    return {"name": PurePosixPath(location).name, "src": location}
