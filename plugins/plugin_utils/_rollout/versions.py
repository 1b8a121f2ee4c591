"""Which installed parts of a host differ from their pins, and how to roll them back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...module_utils._core.report import Change, Problem
from ...module_utils._jdk.collect import LINK
from .._core.planning import Context
from .._cuda import plan as cuda
from .._jdk import plan as jdk
from .._nvidia_driver import layouts
from .._nvidia_driver import plan as nvidia_driver
from .._nvidia_driver.host import Host
from .._nvidia_driver.work import Work

ROLES = {"driver": "nvidia_driver", "cuda": "cuda", "jdk": "jdk"}


def managed(context: Context, part: str) -> bool:
    role = ROLES[part]
    return role in context.roles and context.settings[f"{role}_state"] == "present"


def installed(context: Context) -> dict[str, dict[str, Any]]:
    """For each part that this run manages and the host has: its `version`, and what else a rollback needs."""
    found: dict[str, dict[str, Any]] = {}
    if managed(context, "driver") and (host := Host(context)).version:
        found["driver"] = {"version": host.version, "flavor": host.flavor}
    if managed(context, "cuda") and (kits := context.survey["cuda"])["version"]:
        compiler = kits["toolkits"][kits["home"]]["compiler"]
        link = cuda.needs(context.settings)["cuda"]["link"]
        found["cuda"] = {"version": kits["version"], "home": kits["home"], "compiler": compiler, "link": link}
    if managed(context, "jdk") and (java := context.survey["jdk"])["version"]:
        found["jdk"] = {"version": java["version"], "home": java["home"], "link": LINK}
    return found


def changes(context: Context) -> Iterator[Change]:
    """A part that is missing altogether is left to `site.yml`, since no job depends on it."""
    have = installed(context)
    if "driver" in have:
        host = Host(context)
        if host.foreign:
            nvidia_driver.plan(context)  # Refuses a pin that it cannot follow.
        elif (work := Work(host)).swaps or host.reboot:
            yield Change("driver", host.version, work.wanted.version)
    if "cuda" in have and (wanted := cuda.plan(context).values)["home"] != have["cuda"]["home"]:
        yield Change("cuda", have["cuda"]["version"], wanted["version"])
    if "jdk" in have and (planned := jdk.plan(context)).values["home"] != have["jdk"]["home"]:
        yield Change("jdk", have["jdk"]["version"], planned.facts["versions"]["jdk"])


def former_settings(context: Context, before: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that override the inventory while a host is rolled back to `before`."""
    driver = before.get("driver", {})
    return {
        **{f"{ROLES[part]}_version": before[part]["version"] for part in before},
        "nvidia_driver_kernel_module": driver.get("flavor"),
        "nvidia_driver_runfile": None,
        "nvidia_driver_runfile_checksum": None,
        **(context.settings["gpufleet_upgrade_former"] or {}),
    }


def is_one_way(context: Context, before: Mapping[str, Any]) -> bool:
    """Whether the former driver cannot be installed again. Former toolkits and JDKs stay on the disk."""
    if Work(Host(context)).wanted.version == before["driver"]["version"]:
        return False
    former = replace(context, settings={**context.settings, **former_settings(context, before)})
    if former.settings["nvidia_driver_source"] == "runfile":
        return not former.settings["nvidia_driver_runfile_checksum"]
    offer = context.survey["nvidia_driver"].get("offer")
    if not offer or former.settings["nvidia_driver_repository"] != context.settings["nvidia_driver_repository"]:
        return False
    layout = layouts.layout_for(context.survey["os"], former.settings["nvidia_driver_source"])
    return before["driver"]["version"] not in layouts.PackageIndex(offer["packages"]).versions(layout)


def no_way_back(before: Mapping[str, Any]) -> Problem:
    return Problem(
        "no_way_back",
        f"If the new driver failed, this host could not go back: {before['driver']['version']} is not on offer.",
        "Say in gpufleet_upgrade_former where that driver is, "
        "or set gpufleet_upgrade_one_way=true to have a node that fails stay drained.",
    )
