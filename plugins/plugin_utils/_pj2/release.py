"""Which PJ2 the cluster is to run: an archive and its patches."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...module_utils._core.checksum import parse_checksum
from ...module_utils._core.commands import without_credentials
from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Context, Survey

NEWEST = "20190611"
PUBLISHER = "https://www.cs.rit.edu/~ark/pj2src_{}.jar"
SHARED = ("pj2_version", "pj2_archive", "pj2_archive_checksum", "pj2_patches")


@dataclass(frozen=True)
class Release:
    location: str
    checksum: str | None
    """None for a download that no host has made yet."""
    patches: list[str]
    version: str | None
    """What the archive must turn out to hold, if the inventory says."""

    @property
    def origin(self) -> str:
        return without_credentials(self.location)

    def is_in(self, build: Survey | None) -> bool:
        return build is not None and build["release"] == {"archive": self.checksum, "patches": self.patches}


def _surveys(context: Context) -> Iterator[Survey]:
    """Each host's PJ2, the Tracker's first, since all others must match it."""
    hosts = dict.fromkeys([context.settings["pj2_tracker_host"], context.host, *context.settings["pj2_hosts"]])
    return (found for host in hosts if host and (found := context.peers.get(host, {}).get("pj2")))


def _given_checksum(inputs: Survey) -> str | None:
    if not inputs["pj2_archive_checksum"]:
        return None
    checksum = parse_checksum(inputs["pj2_archive_checksum"], "pj2_archive_checksum")
    if checksum.algorithm != "sha256":
        cause = f"pj2_archive_checksum is of the kind {checksum.algorithm}."
        raise Refusal(Problem("inventory_checksum", cause, "Give the archive's SHA-256."))
    if inputs["file_checksum"] not in (None, str(checksum)):
        cause = f"{inputs['pj2_archive']} has the checksum {inputs['file_checksum']}, not {checksum}."
        raise Refusal(Problem("checksum_mismatch", cause, "Check the file and pj2_archive_checksum."))
    return str(checksum)


def _check(context: Context, inputs: Survey) -> None:
    if inputs["pj2_version"] and not re.fullmatch(r"[0-9]{8}", inputs["pj2_version"]):
        cause = f"pj2_version is {inputs['pj2_version']!r}, which is not a release."
        raise Refusal(Problem("inventory_pj2_version", cause, f"Give its date in eight digits, such as {NEWEST}."))
    tracker = context.settings["pj2_tracker_host"]
    theirs = context.peers.get(tracker or context.host, {}).get("pj2_inputs", inputs)
    if differing := [name for name in SHARED if theirs[name] != inputs[name]]:
        cause = f"{context.host} and {tracker} differ in {', '.join(differing)}, but a cluster runs one release."
        raise Refusal(Problem("inventory_pj2_release", cause, "Set it once, for all hosts."))


def choose(context: Context) -> Release:
    """From the inventory, else what the cluster has, else the newest. A download's first checksum is kept."""
    inputs = context.survey["pj2_inputs"]
    _check(context, inputs)
    version, location, patches = inputs["pj2_version"], inputs["pj2_archive"], inputs["pj2_patches"]
    checksum = _given_checksum(inputs) or inputs["file_checksum"]
    present = next((found["in_use"] for found in _surveys(context) if found["in_use"]), None)
    if not location and present and version in (None, present["version"]):
        return Release(present["origin"], checksum or present["release"]["archive"], patches, version)
    location = location or PUBLISHER.format(version or NEWEST)
    recorded = (found["checksums"].get(without_credentials(location)) for found in _surveys(context))
    return Release(location, checksum or next(filter(None, recorded), None), patches, version)


def matching_build(builds: list[dict[str, Any]], release: Release, tools: Survey) -> dict[str, Any] | None:
    """A jar of classes is taken as it is, so no tool is an input of its build."""
    suitable = (build for build in builds if release.is_in(build) and release.version in (None, build["version"]))
    return next((build for build in suitable if build["intact"] and build["tools"] in (None, tools)), None)
