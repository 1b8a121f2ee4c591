"""What a host of a standalone Spark cluster needs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._core import secret_files
from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._spark.collect import ENVIRONMENT_HOOK, LINK
from .._core import firewall
from .._core.health import registration
from .._core.network import tunnel_note
from .._core.planning import Context, Needs, Plan, Settings, Survey, merged, require_whole_removal
from .._gpu.pool import gpu_needs
from .._jdk import plan as jdk
from .._rapids import discovery
from . import ports, users
from .client import client
from .cluster import STATE, USER, Cluster
from .daemons import SCRATCH, daemons, scratch_folders
from .gpus import expected_gpus, offer_of
from .release import release
from .removal import FILES, UNITS, removal

SHORTEST_SECRET = 16
SECRET_FILE = f"{secret_files.FOLDER}/spark"
SECRET_VALUE = r"(?<=^spark\.authenticate\.secret=).+"
OURS = ("spark.authenticate", "spark.authenticate.secret")


def needs(settings: Settings) -> Needs:
    limits = {"cores": settings["spark_worker_cores"], "memory": settings["spark_worker_memory"]}
    ours: Needs = {
        "spark": {"limits": limits, "scratch": scratch_folders(settings)},
        "accounts": {"names": [USER, *settings["spark_users"]]},
    }
    return merged(ours, firewall.NEEDS, jdk.needs(settings), gpu_needs(settings))


def _setting_problems(settings: Settings) -> Iterator[Problem]:
    secret = settings["spark_secret"]
    if secret is not None and len(secret.strip()) < SHORTEST_SECRET:
        cause = f"spark_secret is shorter than {SHORTEST_SECRET} characters."
        yield Problem("inventory_spark_secret", cause, "Give a longer one, or none to have one generated.")
    if settings["spark_master_port"] == settings["spark_master_web_port"]:
        cause = f"spark_master_port and spark_master_web_port are both {settings['spark_master_port']}."
        yield Problem("inventory_value", cause, "Give two different ports.")
    for name in OURS:
        if name in settings["spark_properties"]:
            cause = f"spark_properties sets {name}, but authentication is always on."
            yield Problem("inventory_spark_property", cause, "Remove it. spark_secret sets the secret.")
    for name in ("spark_worker_memory", "spark_daemon_memory"):
        if settings[name] and not re.fullmatch(r"[1-9]\d*[mgtMGT]", settings[name]):
            cause = f"{name} is {settings[name]!r}."
            yield Problem("inventory_value", cause, "Give a whole number and a unit, such as 512m or 30g.")


def _host_problems(cluster: Cluster, version: str) -> Iterator[Problem]:
    context = cluster.context
    for name in context.settings["spark_users"]:
        if context.survey["accounts"][name] is None and name != USER and not cluster.is_worker:
            cause = f"spark_users names {name}, who has no account on this host."
            yield Problem("unknown_user", cause, "Create the account, or set spark_users only for hosts that have it.")
    for folder, owner in context.survey["spark"]["scratch_owners"].items():
        if owner not in (None, USER) and cluster.is_worker:
            cause = f"spark_local_dirs puts Spark's scratch space in {folder}, which exists and belongs to {owner}."
            yield Problem("path_taken", cause, "Name a new folder on that disk in spark_local_dirs.")
    master = context.peers.get(cluster.master)
    if master and not master["in_run"] and master["spark"]["version"] != version:
        cause = f"This host is to run Spark {version}, but {cluster.master} has {master['spark']['version'] or 'none'}."
        yield Problem("master_outside_run", cause, "Include the master and all of its workers in the run.")


def topology(context: Context) -> dict[str, Any]:
    """The host's place in its cluster, and where the daemons answer now."""
    cluster, found = Cluster(context), context.survey["spark"]
    wanted_page = {"address": cluster.address, "port": context.settings["spark_worker_web_port"]}
    return {
        "is_master": cluster.is_master,
        "has_worker": found["has_worker"],
        "worker_page": next(iter(found["pages"]["worker"]), wanted_page),
        "address": cluster.address,
        "web_url": cluster.web_url,
        "present_web_url": cluster.present_web_url,
        "names": cluster.names,
        "user": USER,
    }


def _removal(cluster: Cluster) -> Plan:
    if cluster.is_master:
        require_whole_removal(cluster.context, "spark", "master", cluster.members.hosts)
    planned = users.plan(cluster.context, [])
    values = {**topology(cluster.context), **planned.values, "all_leave": cluster.master in cluster.members.leaving}
    return Plan(planned.changes, values=values)


def plan(context: Context) -> Plan:
    cluster, accounts = Cluster(context), context.survey["accounts"]
    if context.settings["spark_state"] == "absent":
        return _removal(cluster)
    version, _, archive = release(context)
    jdk.java_home(context)  # Refuses before the download if there is none.
    if problems := [*_setting_problems(context.settings), *_host_problems(cluster, version)]:
        raise Refusal(*problems)
    if context.host in context.as_set(context.settings["spark_gpu_hosts"]):
        discovery.refuse_mig(context.survey)
    offer = offer_of(cluster)

    packages = firewall.packages(context)
    members = users.plan(context, context.settings["spark_users"])
    changes = [Change(f"package {name}", None, "installed") for name in packages]
    changes += [Change(f"user {USER}", None, "present")] if accounts[USER] is None else []
    changes += members.changes
    before = context.survey["spark"]["version"]
    changes += [Change("spark", f"{before}, incomplete" if before == version else before, version)] if archive else []
    values = {
        "packages": packages,
        "user_home": STATE,
        "new_user": accounts[USER] is None,
        "archive": archive,
        "serving": cluster.members.serving,
        "gpus": expected_gpus(cluster),
        "gpu_problems": [] if context.predicted.get("driver") else [problem._asdict() for problem in offer.problems],
        "ports": ports.guarded(cluster),
        "leaves_ports": bool(ports.being_left(cluster)),
        **members.values,
        **topology(context),
    }
    notes = [tunnel_note(context, "Spark's pages", cluster.web_url)] if cluster.is_master else []
    return Plan(
        changes,
        [offer.reboot] if offer.reboot else [],
        members.warnings,
        notes=notes,
        facts={"versions": {"spark": version}},
        values=values,
    )


def service(context: Context, secrets: Mapping[str, str]) -> dict[str, Any]:
    if context.settings["spark_state"] == "absent":
        return removal(context)
    cluster, (_, home, _) = Cluster(context), release(context)
    secret = context.settings["spark_secret"] or secrets["stored"]
    return merged(client(cluster, home, jdk.java_home(context), secret), daemons(cluster, home, secret))


def cluster_needs(host: str, settings: Settings) -> Needs:
    paths = [*FILES, STATE, SCRATCH, SECRET_FILE, *scratch_folders(settings)]
    files = {"paths": paths, "patterns": [f"{LINK}-*/{ENVIRONMENT_HOOK}"], "units": UNITS, "secrets": [SECRET_VALUE]}
    of_master: Needs = {"spark.master": {}} if host == settings["spark_master_host"] else {}
    return merged({"managed": files}, firewall.managed_needs("spark"), of_master)


def _of_master(context: Context) -> Survey:
    found: Survey = context.peers.get(context.settings["spark_master_host"], {}).get("spark.master", {})
    return found


def managed(context: Context) -> dict[str, Any]:
    given, keeps_secret = context.settings["spark_secret"], Cluster(context).is_master
    stored = {
        "files": [{"path": SECRET_FILE, "secret_content": given, "mode": "0600"}] if given and keeps_secret else []
    }
    return merged(service(context, {"stored": _of_master(context).get("secret") or "not known yet"}), stored)


def health(context: Context) -> Plan:
    cluster = Cluster(context)
    if problems := offer_of(cluster).problems:
        raise Refusal(*problems)
    if left := ports.being_left(cluster):
        return Plan([Change(f"port {port}") for port in left])
    return registration(
        context, _of_master(context).get("workers"), cluster.address, expected_gpus(cluster).get(context.host)
    )
