"""Which HTCondor release a host gets, where from, and what keeps it there."""

from __future__ import annotations

import re
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from ...module_utils._htcondor.collect import PACKAGE, VENDOR_KEY
from .._core.logins import PLACEHOLDER
from .._core.planning import Peers
from .._core.rendering import render
from .pool import Pool

APT_PIN = "/etc/apt/preferences.d/gpufleet-htcondor"
APT_SOURCE = "/etc/apt/sources.list.d/gpufleet-htcondor.list"
RPM_SOURCE = "/etc/yum.repos.d/gpufleet-htcondor.repo"
FILES = (APT_PIN, APT_SOURCE, RPM_SOURCE)
PACKAGED_FROM = {"debian": 13, "ubuntu": 24}
LONG_TERM_SERIES = "25.0"


def _matches(version: str | None, wanted: str) -> bool:
    return version is not None and f"{version}.".startswith(f"{wanted}.")


def _installed(peers: Peers, surveys: Peers) -> list[tuple[str, str]]:
    """Each release in the pool, with the system that it is on."""
    found = ((survey["htcondor"]["version"], survey["os"]["name"]) for survey in surveys.values())
    return [pair for pair in dict.fromkeys(found) if pair[0]]


def wanted_version(pool: Pool) -> str | None:
    """As exact as the inventory, this host and its peers make it. None leaves the first choice to the repository."""
    typed = pool.context.settings["htcondor_version"]
    own, installed = pool.context.survey["htcondor"]["version"], pool.context.once(_installed, pool.surveys)
    have = [own, *(version for version, _ in installed)]
    if typed is None:
        return have[0] or next(
            (version for version, name in installed if name == pool.context.survey["os"]["name"]), None
        )
    if not re.fullmatch(r"\d+\.\d+(\.\d+)?", str(typed).strip()) or (isinstance(typed, float) and typed % 1):
        cause = f"htcondor_version is {typed!r}. Unquoted, YAML reads 24.10 as 24.1."
        raise Refusal(Problem("inventory_version", cause, 'Write a series or a release in quotes: "25.0", "25.0.3".'))
    prefix = str(typed).strip()
    return next((version for version in have if _matches(version, prefix)), prefix)


def is_installed(pool: Pool) -> bool:
    return _matches(pool.context.survey["htcondor"]["version"], wanted_version(pool) or "none")


def _from_vendor(pool: Pool) -> bool:
    system, source = pool.context.survey["os"], pool.context.settings["htcondor_source"]
    packaged = (system["major"] or 0) >= PACKAGED_FROM.get(system["id"], 9999)
    if system["family"] is None or (source == "distro" and not packaged):
        cause = f"{system['name']} has no HTCondor package that gpufleet knows."
        raise Refusal(Problem("unsupported_os", cause, "Use htcondor_source: vendor on Debian, Ubuntu or EL."))
    return bool(source == "vendor" or not packaged)


def _series(version: str | None) -> str:
    major, minor = (version or LONG_TERM_SERIES).split(".")[:2]
    return f"{major}.{'0' if minor == '0' else 'x'}"


def sources(pool: Pool) -> dict[str, Any]:
    """The repository and the pin, for `service`."""
    system, version = pool.context.survey["os"], wanted_version(pool)
    files = []
    if _from_vendor(pool):
        base = pool.context.settings["htcondor_repository"].rstrip("/")
        path, template = (APT_SOURCE, "apt-source.list") if system["family"] == "debian" else (RPM_SOURCE, "dnf.repo")
        text = render("htcondor", template, base=base, series=_series(version), system=system, key=VENDOR_KEY)
        private = {"path": path, "secret_content": text, "mode": "0600"}
        files.append(private if PLACEHOLDER.search(base) else {"path": path, "content": text})
    if version and system["family"] == "debian":
        files.append({"path": APT_PIN, "content": render("htcondor", "apt-pin", package=PACKAGE, version=version)})
    kept = [item["path"] for item in files]
    return {"files": files, "absent_paths": [path for path in FILES if path not in kept]}


def installation(pool: Pool) -> dict[str, Any]:
    """Arguments for the tasks of install.yml."""
    system, version = pool.context.survey["os"], wanted_version(pool)
    key = None
    if system["family"] != "debian":
        name, options = f"{PACKAGE}-{version}*" if version else PACKAGE, {"disable_excludes": "gpufleet-htcondor"}
    else:
        name, options = f"{PACKAGE}={version}*" if version else PACKAGE, {}
        if _from_vendor(pool):
            file_name = f"HTCondor-{_series(version)}-Key"
            url = f"{pool.context.settings['htcondor_repository'].rstrip('/')}/keys/{file_name}"
            key = {"name": file_name, "urls": [url], "first_use": True, "dest": VENDOR_KEY}
    return {"key": key, "sources": sources(pool), "names": [name], "options": {**options, "allow_downgrade": True}}
