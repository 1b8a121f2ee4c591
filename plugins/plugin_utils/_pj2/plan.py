"""Which PJ2 build a host needs, and how its `pj2` command finds the cluster."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ...module_utils._core.files import MARK
from ...module_utils._core.report import Change, Pending, Problem, Refusal
from ...module_utils._pj2 import host
from .._core import firewall
from .._core.layout import ROOT
from .._core.network import address_of
from .._core.planning import Context, Needs, Plan, Settings, Survey, merged, require_whole_removal, source
from .._gpu.pool import gpu_needs
from .._jdk import plan as jdk
from . import gpus
from .cluster import JOB_PORTS, Cluster
from .inputs import controller_inputs as controller_inputs
from .release import Release, choose, matching_build


def needs(settings: Settings) -> Needs:
    ours: Needs = {
        "pj2": {},
        "pj2_tracker": {},
        "accounts": {"names": [host.USER]},
        "commands": {"names": ["patch", "gcc", "g++"]},
    }
    if settings["pj2_gpu"]:
        ours["pj2"] = {"cuda_home": settings["pj2_cuda_home"]}
        ours |= gpu_needs(settings)
    return merged(ours, firewall.NEEDS, jdk.needs(settings))


def _cluster(context: Context) -> Cluster | None:
    return Cluster(context) if context.settings["pj2_tracker_host"] else None


def _builds(context: Context, release: Release) -> tuple[Survey | None, Survey | None, str | None]:
    """The build that the inventory asks for if the host has it, the one to use now, and why they differ."""
    found, gpu, cluster = context.survey["pj2"], gpus.build_target(context), _cluster(context)
    tools = {"jdk": jdk.java_home(context), "gpu": gpu and {**gpu, "cuda": found["cuda"]}}
    wanted = matching_build(found["builds"], release, tools)
    hold = cluster.hold(release) if cluster else None
    if wanted and hold and found["in_use"]:
        return wanted, found["in_use"], hold
    return wanted, wanted or found["in_use"], None


def _packages(context: Context, release: Release) -> tuple[list[str], list[str]]:
    """Those that are needed in any case, and those for the bridge and the kernels."""
    commands = context.survey["commands"]
    always = firewall.packages(context) if _cluster(context) else []
    always += ["patch"] if release.patches and not commands["patch"] else []
    compilers = ["gcc", "g++" if context.survey["os"]["family"] == "debian" else "gcc-c++"]
    return always, [] if commands["gcc"] and commands["g++"] else compilers


def _build_values(context: Context, release: Release) -> dict[str, Any]:
    has_archive = release.checksum is not None and context.survey["pj2"]["archive"] == release.checksum
    download = {**source(release.location), "dest": host.ARCHIVE}
    return {
        "download": None if has_archive else download,
        "checksum": release.checksum,
        "origin": release.origin,
        "version": release.version,
        "archive": host.ARCHIVE,
        "folder": host.BUILDS,
        "java_home": jdk.java_home(context),
        "gpu": gpus.build_target(context),
        "lacks_cuda": not context.survey["pj2"]["cuda"],
    }


def plan(context: Context) -> Plan:
    cluster, found = _cluster(context), context.survey["pj2"]
    values: dict[str, Any] = dict(cluster.news()) if cluster else {"to_tell": []}
    if context.settings["pj2_state"] == "absent":
        if cluster and context.host == cluster.tracker:
            require_whole_removal(context, "pj2", "Tracker", cluster.hosts)
        return Plan(values=values)
    if len(jdk.java_home(context).split()) > 1:
        cause = "The JDK's path has a space, and a Launcher splits its command at spaces."
        raise Refusal(Problem("inventory_value", cause, "Set jdk_home to a link without one."))

    release = choose(context)
    wanted, current, hold = _builds(context, release)
    packages, compilers = _packages(context, release)
    new_user = context.survey["accounts"][host.USER] is None
    changes = [Change(f"package {name}", None, "installed") for name in packages]
    changes += [Change(f"user {host.USER}", None, "present")] if new_user else []
    changes += [] if wanted else [Change("pj2", found["version"], f"a build of {release.origin}")]
    pending = [Pending("restart", "PJ2", hold)] if hold else []
    if cluster:
        cluster.guard()  # Refuses bad settings before the download.
        if cluster.endpoints != cluster.wanted_endpoints:
            reason = "its address or ports changed. Run on the whole cluster when idle, or with gpufleet_restart=true."
            pending.append(Pending("restart", host.TRACKER_UNIT, reason))
    values.update(
        packages=packages,
        compilers=compilers,
        new_user=new_user,
        user=host.USER,
        user_home=host.STATE,
        build=None if wanted else _build_values(context, release),
    )
    facts = {"versions": {"pj2": current["version"]}} if current else {}
    warnings, predictions = gpus.usable(context, current)[1], {"pj2_cluster": _cluster_file(context, current)}
    return Plan(changes, pending, warnings, facts=facts, values=values, predictions=predictions)


def _cluster_file(context: Context, build: Survey | None) -> dict[str, Any]:
    """All that the `pj2` command and the daemons' roles need to know."""
    cluster, home = _cluster(context), build["home"] if build else None
    offered = gpus.usable(context, build)[0]
    return {
        "comment": MARK,
        "version": build and build["version"],
        "java": f"{jdk.java_home(context)}/bin/java",
        "class_path": home and ":".join([f"{home}/pj2.jar", *([f"{home}/kernels"] if offered else [])]),
        "bridge": f"{home}/native" if offered else None,
        "gpus": offered,
        "tracker": cluster and cluster.endpoints,
        "address": cluster and address_of(context, context.host),
        "job_ports": JOB_PORTS,
    }


def service(context: Context, secrets: Mapping[str, str]) -> dict[str, Any]:
    if context.settings["pj2_state"] == "absent":
        built = [f"{build['home']}/{name}" for build in context.survey["pj2"]["builds"] for name in build["files"]]
        gone = {
            "absent_paths": [host.COMMAND, host.CLUSTER_FILE, host.LINK],
            "absent_files": [*built, host.ARCHIVE, host.CHECKSUMS],
        }
        return merged(gone, firewall.removal("pj2"))
    cluster, (_, build, _) = _cluster(context), _builds(context, choose(context))
    content = json.dumps(_cluster_file(context, build), indent=2, sort_keys=True) + "\n"
    ours = {
        "directories": [{"path": host.STATE, "owner": host.USER, "group": host.USER}],
        "files": [{"path": host.CLUSTER_FILE, "content": content}],
        "links": [{"path": host.LINK, "target": build["home"]}] if build else [],
    }
    script = (ROOT / "roles/pj2/files/pj2.py").read_text(encoding="utf-8")
    command = {"path": host.COMMAND, "content": f"#!{context.survey['pj2']['python']}\n{script}", "mode": "0755"}
    return merged(ours, cluster.guard() if cluster else {}, {"files": [command]})


def cluster_needs(name: str, settings: Settings) -> Needs:
    paths = [host.STATE, host.CLUSTER_FILE, host.LINK, host.COMMAND]
    return merged({"managed": {"paths": paths}}, firewall.managed_needs("pj2"))


def health(context: Context) -> Plan:
    cluster = _cluster(context)
    return Plan([Change("the firewalls of other hosts")] if cluster and cluster.news()["is_news"] else [])
