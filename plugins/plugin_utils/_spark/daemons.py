"""The master's and the worker's units, and the firewall in front of their web pages."""

from __future__ import annotations

from typing import Any

from ...module_utils._spark.collect import CONF, main_class, unit_name
from .._core import firewall, units
from .._core.planning import Settings, merged
from . import ports
from .client import ENVIRONMENT, secret_file
from .cluster import STATE, USER, Cluster
from .gpus import SCRIPT, advertisement

DAEMON_PROPERTIES = {
    # From Spark 4.1 this port is open by default, and it runs any job without a secret.
    "spark.master.rest.enabled": False,
    # A daemon whose web port is taken would move to the next, which the firewall does not cover.
    "spark.port.maxRetries": 0,
    "spark.worker.cleanup.enabled": True,
    "spark.decommission.enabled": True,
}


def configuration_file(kind: str) -> str:
    return f"{CONF}/{kind}.conf"


def scratch_folders(settings: Settings) -> list[str]:
    return [f"{folder.rstrip('/')}/spark" for folder in settings["spark_local_dirs"]]


def _daemon(
    cluster: Cluster, kind: str, home: str, secret: str, arguments: list[str], environment: dict[str, str]
) -> dict[str, Any]:
    settings = cluster.context.settings
    configuration = configuration_file(kind)
    command = [
        f"{home}/bin/spark-class",
        main_class(kind),
        *("--host", cluster.address),
        *("--webui-port", str(settings[f"spark_{kind}_web_port"])),
        *("--properties-file", configuration),
        *arguments,
    ]
    environment = {"SPARK_HOME": home, "SPARK_DAEMON_MEMORY": settings["spark_daemon_memory"], **environment}
    gpus, scripts = advertisement(cluster) if kind == "worker" else ({}, [])
    lines = [f"WorkingDirectory={STATE}", *([units.LOAD_UVM] if gpus else [])]
    content = units.daemon(f"Spark {kind}", USER, command, environment, [firewall.unit_name("spark")], lines)
    watches = [configuration, ENVIRONMENT, *(script["path"] for script in scripts)]
    paused = kind == "worker" and cluster.context.survey["spark"]["drained"]
    return {
        "files": [*scripts, secret_file(configuration, {**DAEMON_PROPERTIES, **gpus}, secret)],
        "units": [{"name": unit_name(kind), "content": content, "watches": watches, "paused": paused}],
        "absent_paths": [SCRIPT] if kind == "worker" and not gpus else [],
    }


def _worker(cluster: Cluster, home: str, secret: str) -> dict[str, Any]:
    settings = cluster.context.settings
    scratch = scratch_folders(settings) or [f"{STATE}/scratch"]
    in_use = {folder for folder, owner in cluster.context.survey["spark"]["scratch_owners"].items() if owner}
    private = {"owner": USER, "group": USER, "mode": "0700"}
    limits = {"--cores": settings["spark_worker_cores"], "--memory": settings["spark_worker_memory"]}
    arguments = [str(word) for flag, value in limits.items() if value for word in (flag, value)]
    arguments += ["--work-dir", f"{STATE}/work", cluster.url]
    return merged(
        {"directories": [{"path": folder, **private, "only_create": folder in in_use} for folder in scratch]},
        _daemon(cluster, "worker", home, secret, arguments, {"SPARK_LOCAL_DIRS": ",".join(scratch)}),
    )


def daemons(cluster: Cluster, home: str, secret: str) -> dict[str, Any]:
    settings = cluster.context.settings
    parts = []
    if cluster.is_master:
        parts.append(_daemon(cluster, "master", home, secret, ["--port", str(settings["spark_master_port"])], {}))
    if cluster.is_worker:
        parts.append(_worker(cluster, home, secret))
    members = firewall.members(cluster.context, "spark", cluster.hosts, cluster.leaving)
    return merged(
        {"directories": [{"path": STATE, "owner": USER, "group": USER, "mode": "0750"}]},
        firewall.guard("spark", [*ports.guarded(cluster), *ports.being_left(cluster)], members),
        *parts,
    )
