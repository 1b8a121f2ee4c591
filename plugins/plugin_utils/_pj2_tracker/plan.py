"""The Tracker's unit."""

from __future__ import annotations

import html
from collections.abc import Mapping
from typing import Any

from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._pj2.host import STATE, TRACKER, TRACKER_UNIT, USER
from .._core import firewall
from .._core.layout import ROOT
from .._core.network import tunnel_note
from .._core.planning import Context, Needs, Plan, Settings, require_whole_removal
from .._core.rendering import render
from .._pj2.cluster import JOB_PORT_RANGE
from .._pj2.daemons import is_set_up, leaves, settings_on

MAIN = "TrackerMain"
MAIN_SOURCE = f"/etc/gpufleet/pj2/{MAIN}.java"
RUNTIME = "gpufleet-pj2-tracker"
"""The folder under /run into which the unit compiles that source, so that it always suits the JDK."""


def needs(settings: Settings) -> Needs:
    return {"pj2": {}, "pj2_tracker": {}}


def topology(context: Context) -> dict[str, Any]:
    """Where the Tracker answers, and the `problems` that its pages do not show."""
    cause = "The PJ2 Tracker starts no more tasks, since it lost its place in the list of nodes when one left."
    stuck = Problem("scheduler_stuck", cause, "`gpufleet apply` restarts it, as soon as no task runs.")
    problems = [stuck._asdict()] if context.survey["pj2_tracker"]["stuck"] else []
    return {"url": settings_on(context)["tracker"]["url"], "problems": problems}


def plan(context: Context) -> Plan:
    may_restart = context.settings["gpufleet_restart"] or not context.survey["pj2_tracker"]["busy"]
    answers = context.survey["pj2_tracker"]["version"] is not None
    values = {"may_restart": may_restart, "answers": answers, "url": None, "leaves": leaves(context, "pj2_tracker")}
    if values["leaves"]:
        if context.settings.get("pj2_tracker_host") == context.host:
            launchers = context.settings["pj2_hosts"]
            require_whole_removal(context, "pj2_tracker", "Tracker", launchers, ["pj2_launcher", "pj2"])
        if not may_restart:
            remedy = "Run again when they have ended, or set gpufleet_restart=true to end them."
            raise Refusal(Problem("jobs_running", "The Tracker is to be removed, but it has jobs.", remedy))
        return Plan(values=values)
    if not is_set_up(context):  # As in a dry run on a bare host; a real run is refused by `service`.
        return Plan([Change(TRACKER_UNIT, None, "running")], values=values)
    tracker = settings_on(context)["tracker"]
    ports = [str(tracker["port"]), str(tracker["web_port"])]
    values |= {
        "url": tracker["url"],
        "ports": [JOB_PORT_RANGE, *ports],
        "leaves_ports": not set(context.survey["pj2_tracker"]["ports"]) <= set(ports),
    }
    return Plan(notes=[tunnel_note(context, "PJ2's pages", f"{tracker['url']}/summary")], values=values)


def service(context: Context, secrets: Mapping[str, str]) -> dict[str, Any]:
    if leaves(context, "pj2_tracker"):
        return {"absent_units": [TRACKER_UNIT], "absent_paths": [MAIN_SOURCE]}
    cluster = settings_on(context)
    if cluster["tracker"]["address"] != cluster["address"]:
        cause = f"The role pj2 was told that the Tracker is at {cluster['tracker']['address']}, which is another host."
        raise Refusal(Problem("inventory_pj2_tracker", cause, "Run pj2_tracker on pj2_tracker_host alone."))
    title = " ".join((context.settings["gpufleet_cluster"] or "PJ2 Cluster").split())
    command = [
        cluster["java"],
        # No kernels: a GPU's health must not restart it.
        *("-cp", f"{cluster['class_path'].partition(':')[0]}:/run/{RUNTIME}"),
        MAIN,
        TRACKER,
        "tracker={address}:{port}".format(**cluster["tracker"]),
        "web={address}:{web_port}".format(**cluster["tracker"]),
        f"name={html.escape(title)}",  # The Tracker writes it into its pages as it is.
    ]
    javac = [f"{cluster['java']}c", "-d", f"/run/{RUNTIME}", MAIN_SOURCE]
    values = {
        "user": USER,
        "state_folder": STATE,
        "runtime_folder": RUNTIME,
        "firewall_unit": firewall.unit_name("pj2"),
    }
    content = render("pj2_tracker", "tracker.service", command=command, compile=javac, **values)
    source = (ROOT / f"roles/pj2_tracker/files/{MAIN}.java").read_text(encoding="utf-8")
    stuck = context.survey["pj2_tracker"]["stuck"]
    return {
        "files": [{"path": MAIN_SOURCE, "content": source}],
        "units": [{"name": TRACKER_UNIT, "content": content, "watches": [MAIN_SOURCE], "broken": stuck}],
    }


def cluster_needs(host: str, settings: Settings) -> Needs:
    return {"managed": {"paths": [MAIN_SOURCE], "units": [TRACKER_UNIT]}}


def health(context: Context) -> Plan:
    values = plan(context).values
    return Plan([] if values["answers"] and not values["leaves_ports"] else [Change("the Tracker's pages")])
