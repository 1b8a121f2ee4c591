"""Plans the cgroup settings, which bind every NodeManager: hosts first on the way in, and last on the way out."""

from .client import path
from .cluster import Configuration, Yarn, is_on, tags
from .writes import UNSET, Stage, configure, flat, record_of, tag

SERVICE_KEYS = ("yarn_service_cgroups", "yarn_service_lce_always")


def service_has(config: Configuration, name: str) -> bool:
    key = config.keys[name]
    return is_on(key.value or key.default)


def hosts_without(config: Configuration) -> "list[str]":
    key = config.keys["rm_enabled"]
    return [name for name, own in config.of_host.items() if not is_on(key.in_force(own, config.all_hosts))]


def enable_on_hosts(yarn: Yarn, config: Configuration) -> "list[Stage]":
    """Each earlier value is recorded before it is overwritten."""
    key, hosts = config.keys["rm_enabled"].name, hosts_without(config)
    return [
        flat(tag(path("hosts", name), {record_of(key): config.of_host[name].get(key) or UNSET}) for name in hosts),
        flat(configure(yarn.host_config_path(name), name, config.of_host[name], {key: "true"}) for name in hosts),
    ]


def enable_in_service(yarn: Yarn, config: Configuration) -> "list[Stage]":
    now = {config.keys[name].name: config.keys[name].value for name in SERVICE_KEYS if not service_has(config, name)}
    return [
        tag(yarn.path, {record_of(name): value or UNSET for name, value in now.items()}),
        configure(f"{yarn.path}/config", yarn.service["name"], now, dict.fromkeys(now, "true")),
    ]


def _earlier(record: "str | None") -> "str | None":
    return None if record == UNSET else record


def restore(yarn: Yarn, config: Configuration) -> "list[Stage]":
    """Only recorded values go back, and only where they are still what we wrote."""
    marks, keys = tags(yarn.service), [config.keys[name] for name in SERVICE_KEYS]
    now = {key.name: key.value for key in keys}
    records = {record_of(name): marks[record_of(name)] for name in now if record_of(name) in marks}
    back = {name: _earlier(marks[record_of(name)]) for name in now if record_of(name) in marks and is_on(now[name])}
    stages: list[Stage] = [
        configure(f"{yarn.path}/config", yarn.service["name"], now, back),
        tag(yarn.path, records, "DELETE"),
    ]
    if is_on(keys[0].in_force({**now, **back})):
        return stages  # YARN used cgroups before we came, and would not start without them on every host.

    key = config.keys["rm_enabled"].name
    recorded = {name: tags(yarn.hosts[name]).get(record_of(key)) for name in yarn.nodemanagers}
    recorded = {name: record for name, record in recorded.items() if record}
    return [
        *stages,
        flat(
            configure(yarn.host_config_path(name), name, config.of_host[name], {key: _earlier(record)})
            for name, record in recorded.items()
            if is_on(config.of_host[name].get(key))
        ),
        flat(tag(path("hosts", name), {record_of(key): record}, "DELETE") for name, record in recorded.items()),
    ]
