"""Calls the module `nvidia_setup` for the role's actions."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.download_folder import download_path
from .._core.action import FleetAction
from .host import NOTES, Host
from .plan import request
from .runfile import artifact

ROLE = "nvidia_driver"


def _spent_download(host: Host, version: str) -> str | None:
    """The installed driver's runfile, which an earlier run may have died without deleting."""
    settings = host.settings
    if (
        host.source != "runfile"
        or settings["gpufleet_keep_downloads"]
        or not settings["nvidia_driver_runfile_checksum"]
    ):
        return None
    file = artifact(host, version)
    return download_path(settings["gpufleet_download_dir"], file["name"], file["checksum"])


def run_step(action: FleetAction, step: str, runfile: str | None = None) -> dict[str, Any]:
    """The module's result, with the `runfile` that the step's planner asks for."""
    context = action.context(ROLE)
    asked = request(context, step)
    if asked is None:
        return {"changed": False, "runfile": None}
    action.use_proxy(context.settings)
    if "repositories" in asked and (bundle := context.settings["gpufleet_ca_bundle"]):
        path = action.controller_path(bundle, "gpufleet_ca_bundle")
        asked["repositories"]["ca"] = path.read_text(encoding="utf-8-sig")
    if step == "configure":
        asked["spent_download"] = _spent_download(Host(context), asked["version"])
    seconds = context.settings["gpufleet_package_lock_seconds"]
    options = {"step": step, "request": asked, "runfile": runfile, "lock_seconds": seconds}
    outcome = action.module("gpufleet.cluster.nvidia_setup", **options)
    return {**outcome, "runfile": asked.get("runfile")}


def take_note(action: FleetAction, **notes: Any) -> None:
    """Tell later plans of this run."""
    record = action.store.load(action.host)
    record.survey[NOTES] = {**record.survey.get(NOTES, {}), **notes}
    action.store.save(action.host, record)
