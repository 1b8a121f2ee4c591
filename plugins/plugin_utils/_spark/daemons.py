"""The master's and the worker's units, and the firewall in front of their web pages."""

from __future__ import annotations

from typing import Any

from ...module_utils._spark.collect import CONF, main_class, unit_name
from .._core import firewall
from .._core.planning import Settings, merged
from .._core.rendering import render
from .._rapids import discovery
from . import ports
from .client import ENVIRONMENT, secret_file
from .cluster import STATE, USER, Cluster
from .gpus import SCRIPT, Offer, offer_of

SCRATCH = f"{STATE}/scratch"


def configuration_file(kind: str) -> str:
    return f"{CONF}/{kind}.conf"


def scratch_folders(settings: Settings) -> list[str]:
    return [f"{folder.rstrip('/')}/spark" for folder in settings["spark_local_dirs"]]


def _daemon(
    cluster: Cluster, kind: str, home: str, secret: str, arguments: list[str], scratch: list[str]
) -> dict[str, Any]:
    settings, configuration = cluster.context.settings, configuration_file(kind)
    offer = offer_of(cluster) if kind == "worker" else Offer()
    command = [
        f"{home}/bin/spark-class",
        main_class(kind),
        *("--host", cluster.address),
        *("--webui-port", settings[f"spark_{kind}_web_port"]),
        *("--properties-file", configuration),
        *arguments,
    ]
    content = render(
        "spark",
        "daemon.service",
        kind=kind,
        user=USER,
        home=home,
        command=command,
        scratch=scratch,
        has_gpus=offer.gpus > 0,
        daemon_memory=settings["spark_daemon_memory"],
        state_folder=STATE,
        firewall_unit=firewall.unit_name("spark"),
    )
    script = discovery.script(settings["gpufleet_nvidia_smi"], offer.unfit)
    scripts = [{"path": SCRIPT, "content": script, "mode": "0755"}] if offer.gpus else []
    properties = render("spark", "daemon.conf", gpus=offer.gpus, discovery_script=SCRIPT, secret=secret)
    watches = [configuration, ENVIRONMENT, *(file["path"] for file in scripts)]
    paused = kind == "worker" and cluster.context.survey["spark"]["drained"]
    return {
        "files": [*scripts, secret_file(configuration, properties)],
        "units": [{"name": unit_name(kind), "content": content, "watches": watches, "paused": paused}],
        "absent_paths": [SCRIPT] if kind == "worker" and not offer.gpus else [],
    }


def _worker(cluster: Cluster, home: str, secret: str) -> dict[str, Any]:
    settings = cluster.context.settings
    scratch = scratch_folders(settings) or [SCRATCH]
    in_use = {folder for folder, owner in cluster.context.survey["spark"]["scratch_owners"].items() if owner}
    private = {"owner": USER, "group": USER, "mode": "0700"}
    limits = {"--cores": settings["spark_worker_cores"], "--memory": settings["spark_worker_memory"]}
    arguments = [str(word) for flag, value in limits.items() if value for word in (flag, value)]
    arguments += ["--work-dir", f"{STATE}/work", cluster.url]
    return merged(
        {"directories": [{"path": folder, **private, "only_create": folder in in_use} for folder in scratch]},
        _daemon(cluster, "worker", home, secret, arguments, scratch),
    )


def daemons(cluster: Cluster, home: str, secret: str) -> dict[str, Any]:
    settings = cluster.context.settings
    parts = []
    if cluster.is_master:
        parts.append(_daemon(cluster, "master", home, secret, ["--port", str(settings["spark_master_port"])], []))
    if cluster.is_worker:
        parts.append(_worker(cluster, home, secret))
    members = firewall.members(cluster.context, "spark", cluster.members.hosts, cluster.members.leaving)
    return merged(
        {"directories": [{"path": STATE, "owner": USER, "group": USER, "mode": "0750"}]},
        firewall.guard(cluster.context, "spark", [*ports.guarded(cluster), *ports.being_left(cluster)], members),
        *parts,
    )
