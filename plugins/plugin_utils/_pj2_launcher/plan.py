"""A node's name and its Launcher's unit. The module `pj2_registration` starts it."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...module_utils._core.drain_marks import mark_of
from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._pj2.host import LAUNCHER, LAUNCHER_UNIT, NODE_FILE, NODE_NAME, STATE, USER
from .._core.planning import Context, Needs, Peers, Plan, Settings
from .._core.rendering import render
from .._pj2.daemons import is_set_up, leaves, settings_on

WITH_IDENTITY = 'exec "$@" "name=$PJ2_NAME" "cores=$PJ2_CORES" "gpus=$PJ2_GPUS"'


def needs(settings: Settings) -> Needs:
    return {"pj2": {}, "pj2_launcher": {"name": settings["pj2_launcher_name"]}}


def node_name(host: str, chosen: str | None) -> str:
    """The inventory's name for the host. One that has to be altered gets a suffix, so that it stays unique."""
    if chosen:
        return chosen.strip()
    if re.fullmatch(NODE_NAME, host) and host != "any":
        return host
    return "{}-{}".format(re.sub(r"[^A-Za-z0-9._-]", "_", host)[:100], hashlib.sha256(host.encode()).hexdigest()[:6])


def _hosts_by_name(peers: Peers) -> dict[str, list[str]]:
    found = defaultdict(list)
    for host, survey in peers.items():
        if "pj2_launcher" in survey and {"pj2", "pj2_launcher"}.isdisjoint(survey["leaving"]):
            found[node_name(host, survey["pj2_launcher"]["chosen_name"])].append(host)
    return found


def _require_unique(context: Context, name: str) -> None:
    if len(sharing := context.once(_hosts_by_name)[name]) > 1:
        cause = f"{' and '.join(sharing)} would all be the PJ2 node {name}."
        raise Refusal(Problem("inventory_pj2_name", cause, "Set pj2_launcher_name for each host, or for none."))


def topology(context: Context) -> dict[str, Any]:
    found = context.survey["pj2_launcher"]
    return {
        "installed": found["installed"],
        "url": settings_on(context)["tracker"]["url"] if is_set_up(context) else None,
        "node": node_name(context.host, found["chosen_name"]),
    }


def plan(context: Context) -> Plan:
    values = {**topology(context), "leaves": leaves(context, "pj2_launcher")}
    if values["leaves"]:
        return Plan(values=values)
    # Without PJ2, as in a dry run on a bare host; a real run is refused by `service`.
    changes = [] if values["url"] else [Change(LAUNCHER_UNIT, None, "running")]
    _require_unique(context, values["node"])
    return Plan(changes, values=values)


def service(context: Context, secrets: Mapping[str, str]) -> dict[str, Any]:
    if leaves(context, "pj2_launcher"):
        return {"absent_units": [LAUNCHER_UNIT], "absent_paths": [NODE_FILE, mark_of("pj2")]}
    cluster = settings_on(context)
    java = [cluster["java"], "-cp", cluster["class_path"]]
    backend = [*java, *([f"-Djava.library.path={cluster['bridge']}"] if cluster["bridge"] else [])]
    arguments = [LAUNCHER, "tracker={address}:{port}".format(**cluster["tracker"]), f"command={' '.join(backend)}"]
    command = ["/bin/sh", "-c", WITH_IDENTITY, "pj2-launcher", *java, "-Xmx128m", *arguments]
    values = {"user": USER, "state_folder": STATE, "node_file": NODE_FILE, "gpus": cluster["gpus"]}
    content = render("pj2_launcher", "launcher.service", command=command, **values)
    return {"units": [{"name": LAUNCHER_UNIT, "content": content, "paused": True}]}


def cluster_needs(host: str, settings: Settings) -> Needs:
    node = {name: settings[f"pj2_launcher_{name}"] for name in ("cores", "gpus")}
    node["name"] = node_name(host, settings["pj2_launcher_name"])
    return {"managed": {"units": [LAUNCHER_UNIT]}, "pj2_launcher.is_registered": node}


def health(context: Context) -> Plan:
    return Plan([] if context.survey["pj2_launcher.is_registered"] else [Change("pj2 node")])
