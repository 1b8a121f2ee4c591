"""Calls Ansible's own package modules the same way for every role."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...module_utils._core.packaging.failures import diagnose
from ...module_utils._core.report import result
from .action import FleetAction


def _reinstaller(manager: str, seconds: int) -> list[str]:
    """Ansible's modules cannot put an installed package's files back."""
    if manager != "apt":
        return [manager, "--assumeyes", "--disableexcludes=all", "reinstall"]
    options = [f"-oDPkg::Lock::Timeout={seconds}", "-oDPkg::Options::=--force-confold", "--no-install-recommends"]
    return ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes", *options, "install", "--reinstall"]


def manage_packages(
    action: FleetAction, names: Sequence[str], state: str = "present", options: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """`options` go to the apt, dnf or yum module as they are. The host must have been surveyed."""
    system = action.store[action.host]["os"]
    # A package that is only unpacked has its commands in place, so a plan may not name it again.
    if not names and not system["unfinished_packages"]:
        return {"changed": False}
    seconds = action.settings()["gpufleet_package_lock_seconds"]
    download = list(names) if system["family"] == "debian" and state != "absent" else []
    prepared = action.module("gpufleet.cluster.package_database", seconds=seconds, download=download)
    if prepared.get("failed") or not names:
        return prepared

    if system["family"] == "debian":
        manager, usual = "apt", {"install_recommends": False}
    elif system["family"] == "el" and system["major"] == 7:
        manager, usual = "yum", {}
    else:
        manager, usual = "dnf", {"install_weak_deps": False}
    wanted = "absent" if state == "absent" else "present"
    arguments = {"name": list(names), "state": wanted, "lock_timeout": seconds, **usual, **(options or {})}
    outcome = action.module(f"ansible.legacy.{manager}", **arguments)
    if state == "reinstalled" and not outcome.get("failed"):
        outcome = action.module("ansible.legacy.command", argv=[*_reinstaller(manager, seconds), *names])
    if not outcome.get("failed"):
        return {**prepared, **outcome, "changed": bool(prepared.get("changed") or outcome.get("changed"))}
    said = str(outcome.get("stderr") or outcome.get("module_stderr") or outcome.get("msg", ""))
    if "No space left" in outcome.get("stdout", ""):  # apt passes dpkg's complaints to its own standard output.
        said = f"{outcome['stdout']}{said}"
    said = f"{said}\n{prepared.get('complaints', '')}" if re.search("No package match|no available", said) else said
    return result(problems=[diagnose(f"{manager} could not make {', '.join(names)} {state}", said)])
