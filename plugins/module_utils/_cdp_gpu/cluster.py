"""Reads everything about a cluster's YARN that the plan depends on. It changes nothing."""

from typing import Any, Iterable, Mapping, NamedTuple, Sequence

from .._core.report import Problem, Refusal
from .._core.scheduler import match
from .client import Client, each, path

Entity = Mapping[str, Any]

LABELS = {
    "rm_enabled": "Enable Cgroup-based Resource Management",
    "yarn_service_cgroups": "Use CGroups for Resource Management",
    "yarn_service_lce_always": "Always Use Linux Container Executor",
    "gpu_enabled": "Enable GPU Usage",
    "gpu_plugin_allowed_devices": "NodeManager GPU Devices Allowed",
    "gpu_plugin_detector_path": "NodeManager GPU Detection Executable",
}


class Key(NamedTuple):
    """A configuration key as this Cloudera Manager has it."""

    name: str
    value: "str | None"
    default: "str | None"

    def in_force(self, *layers: Mapping[str, "str | None"]) -> "str | None":
        """The value of the first layer that sets it, else the default."""
        return next((layer[self.name] for layer in layers if layer.get(self.name) is not None), self.default)


def is_on(value: "str | None") -> bool:
    return (value or "").strip().lower() == "true"


def values(items: Iterable[Entity]) -> "dict[str, str | None]":
    return {item["name"]: item.get("value") for item in items}


def config_items(group: Entity) -> "list[Entity]":
    return [item for item in (group.get("config") or {}).get("items") or [] if item.get("value") is not None]


def tags(entity: Entity) -> "dict[str, str | None]":
    return values(entity.get("tags") or [])


def hostname(role: Entity) -> str:
    return str(role["hostRef"]["hostname"])


def _keys(full_view: Sequence[Entity], names: Iterable[str], where: str) -> "dict[str, Key]":
    """Cloudera documents these by label only, so each is looked for by its name and then by its label."""
    keys = {}
    for name in names:
        found = [item for item in full_view if item["name"] == name]
        found = found or [item for item in full_view if item.get("displayName") == LABELS[name]]
        if not found:
            cause = f'This Cloudera Manager has no setting "{LABELS[name]}" ({name}) for {where}.'
            raise Refusal(Problem("cm_key_missing", cause, "GPU scheduling needs Cloudera Runtime 7.1.3 or later."))
        keys[name] = Key(found[0]["name"], found[0].get("value"), found[0].get("default"))
    return keys


def _choose(clusters: Sequence[Entity], wanted: "str | None") -> str:
    named = [cluster for cluster in clusters if wanted in (None, cluster["name"])]
    named = named or [cluster for cluster in clusters if cluster.get("displayName") == wanted]
    if len(named) != 1:
        cause = f"Cloudera Manager has no cluster {wanted}." if wanted else "Cloudera Manager has not just one cluster."
        remedy = "Set cdp_gpu_cluster to one of: {}.".format(", ".join(item["name"] for item in clusters) or "(none)")
        raise Refusal(Problem("inventory_cm_cluster", cause, remedy))
    return str(named[0]["name"])


class Yarn:
    """A cluster's YARN service and its roles."""

    def __init__(self, client: Client, cluster: "str | None") -> None:
        self.client = client
        self.cluster = _choose(client.items("/clusters?clusterType=any"), cluster and cluster.strip())
        self.cluster_path = path("clusters", self.cluster)
        self.refresh()
        self.hosts = {host["hostname"]: host for host in client.items(f"{self.cluster_path}/hosts?view=full")}
        self._names = {host["ipAddress"]: name for name, host in self.hosts.items()}
        self._names.update({name: name for name in self.hosts})

    def refresh(self) -> None:
        services = self.client.items(f"{self.cluster_path}/services?view=full")
        self.sparks = [service for service in services if service["type"].startswith("SPARK3")]
        found = [service for service in services if service["type"] == "YARN"]
        if len(found) != 1:
            cause = f"The cluster {self.cluster} has {len(found)} YARN services."
            raise Refusal(Problem("cm_no_yarn", cause, "Set cdp_gpu_cluster to a cluster that has one."))
        self.service = found[0]
        self.path = self.path_of(self.service)
        self.roles = self.client.items(f"{self.path}/roles")
        self.nodemanagers = {hostname(role): role for role in self.roles if role["type"] == "NODEMANAGER"}

    def path_of(self, service: Entity) -> str:
        return self.cluster_path + path("services", service["name"])

    def nodemanager_of(self, name: str, aliases: Sequence[str]) -> Entity:
        found = match(aliases, self._names)
        if found is None:
            cause = "{} ({}) is not a host of the cluster {}.".format(name, ", ".join(aliases), self.cluster)
            remedy = "Add it in Cloudera Manager, or set cdp_gpu_hostname to its name there."
            raise Refusal(Problem("inventory_cm_host", cause, remedy))
        if self._names[found] not in self.nodemanagers:
            remedy = "Add that role in Cloudera Manager. For an edge node, set cdp_gpu_host_type=edge."
            raise Refusal(Problem("inventory_cm_host", f"{name} has no NodeManager.", remedy))
        return self.nodemanagers[self._names[found]]

    def host_config_path(self, name: str) -> str:
        return path("hosts", self.hosts[name]["hostId"], "config")

    def group_path(self, name: str) -> str:
        return self.path + path("roleConfigGroups", name)


class Configuration:
    """The settings of a YARN service, of its NodeManagers' hosts, and of the roles in `gpu_roles`."""

    def __init__(self, yarn: Yarn, gpu_roles: Sequence[Entity]) -> None:
        client = yarn.client
        self.kerberos = bool(client.call("GET", f"{yarn.cluster_path}/kerberosInfo").get("kerberized"))
        every_group = client.items(f"{yarn.path}/roleConfigGroups")
        self.display_names = {group.get("displayName") for group in every_group}
        self.groups = {group["name"]: group for group in every_group if group["roleType"] == "NODEMANAGER"}

        def full_view(resource: str) -> "list[dict[str, Any]]":
            return client.items(f"{resource}/config?view=full")

        names = list(LABELS)
        any_host = yarn.host_config_path(next(iter(yarn.nodemanagers)))
        # A user who may configure only this cluster's hosts cannot always read the settings of all hosts.
        all_hosts = client.optional("/cm/allHosts/config") or {}
        self.all_hosts = values(all_hosts.get("items") or [])
        self.keys = {
            **_keys(client.items(f"{any_host}?view=full"), names[:1], "hosts"),
            **_keys(full_view(yarn.path), names[1:3], "YARN"),
            **_keys(full_view(yarn.group_path(next(iter(self.groups)))), names[3:], "NodeManagers"),
        }
        managers = {group_of(role) for role in yarn.roles if role["type"] == "RESOURCEMANAGER"}
        self.resourcemanagers = [full_view(yarn.group_path(name)) for name in sorted(managers)]

        def read(resources: Mapping[str, str]) -> "dict[str, dict[str, str | None]]":
            return dict(zip(resources, map(values, each(client.items, resources.values()))))

        self.of_host = read({name: yarn.host_config_path(name) for name in yarn.nodemanagers})
        self.of_role = read({role["name"]: yarn.path + path("roles", role["name"], "config") for role in gpu_roles})

    def of_group(self, name: str) -> "dict[str, str | None]":
        return values(config_items(self.groups[name]))


def group_of(role: Entity) -> str:
    return str(role["roleConfigGroupRef"]["roleConfigGroupName"])
