"""Plans the role groups. Each of ours is a copy of the one that its hosts came from, and is named after it."""

import re
from itertools import count
from typing import Iterable, Mapping, NamedTuple

from .._core.report import Change, Problem, Refusal
from .cluster import Configuration, Entity, Yarn, config_items, group_of, hostname, is_on
from .writes import Stage, Write, as_items, configure

TITLE = "GPU Nodes"


class GpuHost(NamedTuple):
    role: Entity
    nvidia_smi: str


def source_of(group: str) -> "str | None":
    """None for a group that is not ours."""
    found = re.fullmatch(r"gpufleet-gpu\d+-(.+)", group)
    return found.group(1) if found else None


class Groups:
    """Follows the groups' members and settings through the plan."""

    def __init__(self, yarn: Yarn, config: Configuration) -> None:
        self._yarn, self._config = yarn, config
        self._enabled, self._detector = config.keys["gpu_enabled"], config.keys["gpu_plugin_detector_path"]
        self._now: dict[str, dict[str, str | None]] = {name: config.of_group(name) for name in config.groups}
        self._wanted = {name: dict(settings) for name, settings in self._now.items()}
        self._titles = set(config.display_names)
        self._group = {name: group_of(role) for name, role in yarn.nodemanagers.items()}
        self._created: list[Write] = []
        self._refreshed: list[Write] = []
        self.warnings: list[Problem] = []

    def in_force(self, key: str, role: Entity) -> "str | None":
        """A role's value once the plan is carried out."""
        own = self._config.of_role.get(role["name"], {})
        return self._config.keys[key].in_force(own, self._wanted[self._group[hostname(role)]])

    def any_gpus_left(self) -> bool:
        roles = self._yarn.nodemanagers
        return any(source_of(self._group[name]) or is_on(self.in_force("gpu_enabled", roles[name])) for name in roles)

    def admit(self, host: GpuHost) -> None:
        name, own = hostname(host.role), self._config.of_role[host.role["name"]].get(self._enabled.name)
        if own is not None and not is_on(own):
            cause = f'The NodeManager on {name} overrides "Enable GPU Usage", so no role group can turn it on.'
            raise Refusal(Problem("cm_role_override", cause, "Remove that override in Cloudera Manager."))
        if not source_of(self._group[name]):
            if is_on(self.in_force("gpu_enabled", host.role)):
                return  # An admin has set it up by hand.
            self._group[name] = self._copy_of(self._group[name], host.nvidia_smi)
        wanted = self._wanted[self._group[name]]
        wanted[self._enabled.name] = "true"
        wanted[self._detector.name] = wanted.get(self._detector.name) or host.nvidia_smi

    def _copy_of(self, source: str, nvidia_smi: str) -> str:
        """A group of ours in which a host of `source` loses nothing. One whose settings have drifted will not do."""
        self._refuse_secrets(source)
        copy = {**self._now[source], self._detector.name: self._now[source].get(self._detector.name) or nvidia_smi}
        copy.pop(self._enabled.name, None)
        ours = [name for name in self._wanted if source_of(name) == source]
        for name in ours:
            if {key: value for key, value in self._wanted[name].items() if key != self._enabled.name} == copy:
                return name
        empty = [name for name in ours if name not in {*self._group.values(), *self._members_now()}]
        if empty:
            return self._refresh(empty[0], copy)
        return self._create(source, copy)

    def _members_now(self) -> Iterable[str]:
        return map(group_of, self._yarn.nodemanagers.values())

    def _refuse_secrets(self, source: str) -> None:
        group = self._config.groups[source]
        secrets = [item["name"] for item in config_items(group) if item.get("sensitive") or "REDACTED" in item["value"]]
        if secrets:
            cause = "The role group {} holds secrets ({}), which the API cannot copy.".format(
                source, ", ".join(secrets)
            )
            remedy = 'Copy it in Cloudera Manager, move the GPU hosts there, tick "Enable GPU Usage" and run again.'
            raise Refusal(Problem("cm_sensitive_group", cause, remedy))

    def _refresh(self, name: str, copy: Mapping[str, "str | None"]) -> str:
        self._refuse_secrets(name)
        wanted = {**dict.fromkeys(self._now[name]), **copy}
        for write in configure(f"{self._yarn.group_path(name)}/config", name, self._now[name], wanted):
            self._refreshed.append(write._replace(changes=[Change(f"role group {name}", "empty", "copied anew")]))
        self._now[name], self._wanted[name] = dict(copy), dict(copy)
        return name

    def _create(self, source: str, copy: Mapping[str, "str | None"]) -> str:
        original = self._config.groups[source]
        name = next(name for name in (f"gpufleet-gpu{n}-{source}" for n in count(1)) if name not in self._wanted)
        stem = TITLE if original["base"] else "{} ({})".format(TITLE, original.get("displayName") or source)
        title = next(text for text in (f"{stem} {n}" if n > 1 else stem for n in count(1)) if text not in self._titles)
        self._titles.add(title)
        self._now[name], self._wanted[name] = dict(copy), dict(copy)
        group = {"name": name, "displayName": title, "roleType": "NODEMANAGER", "base": False, "config": as_items(copy)}
        # Copied values are not shown: a safety valve may hold a password.
        changes = [Change(f"role group {name}", None, f'"{title}", a copy of {source}')]
        if copy[self._detector.name] != self._now[source].get(self._detector.name):
            changes.append(Change(f"{self._detector.name} of {name}", None, copy[self._detector.name]))
        self._created.append(Write("POST", f"{self._yarn.path}/roleConfigGroups", {"items": [group]}, changes))
        return name

    def release(self, role: Entity) -> None:
        name = hostname(role)
        source = source_of(self._group[name])
        if source in self._now:
            self._group[name] = str(source)
        elif source:
            cause = f"{name} came from the role group {source}, which no longer exists."
            raise Refusal(Problem("cm_group_gone", cause, "Move its NodeManager to the right group, then run again."))
        elif is_on(self.in_force("gpu_enabled", role)):
            cause = f"GPU usage on {name} was not turned on by gpufleet, and stays on."
            self.warnings.append(Problem("cm_not_ours", cause, f"Turn it off for {self._group[name]} by hand."))

    def _moves(self) -> "list[Write]":
        arrivals: dict[str, list[Entity]] = {}
        for name, role in self._yarn.nodemanagers.items():
            if self._group[name] != group_of(role):
                arrivals.setdefault(self._group[name], []).append(role)
        writes = []
        for group, roles in arrivals.items():
            is_base = group in self._config.groups and self._config.groups[group]["base"]
            resource = f"{self._yarn.path}/roleConfigGroups" if is_base else self._yarn.group_path(group)
            changes = [Change(f"role group of {hostname(role)}", group_of(role), group) for role in roles]
            writes.append(Write("PUT", f"{resource}/roles", {"items": [role["name"] for role in roles]}, changes))
        return writes

    def stages(self, tidy: bool) -> "list[Stage]":
        """With `tidy`, groups of ours that end up empty are deleted."""
        enabling = [
            write
            for name, wanted in self._wanted.items()
            for write in configure(f"{self._yarn.group_path(name)}/config", name, self._now[name], wanted)
        ]
        deleting = [
            Write("DELETE", self._yarn.group_path(name), None, [Change(f"role group {name}", "present", None)])
            for name in self._now
            if tidy and source_of(name) and name not in self._group.values()
        ]
        return [[write] for write in (*self._created, *self._refreshed, *self._moves(), *enabling, *deleting)]
