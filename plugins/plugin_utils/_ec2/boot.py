"""The script that prepares an instance: as its user data, and again over SSH at every `up` and `start`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from ...module_utils._core.report import Problem, Refusal
from .._core.layout import ROOT
from .._core.planning import Settings
from .cluster import scratch_folders

FILES = ROOT / "roles/ec2_cluster/files"
MOST_USER_DATA = 16384
SHORTEST_LIFETIME_HOURS = 0.25
LONGEST_LIFETIME_HOURS = 24 * 366


def _key(text: str) -> str:
    """Type and body, without the comment."""
    found = re.fullmatch(r"((?:ssh|ecdsa|sk)-[\w@.-]+)\s+(AAAA[A-Za-z0-9+/]+=*)(?:[ \t][^\n]*)?", text.strip())
    if not found:
        cause = "An entry of ec2_cluster_admin_keys is not one SSH public key."
        raise Refusal(Problem("inventory_admin_key", cause, "Give the line in a .pub file: ssh-ed25519 AAAA..."))
    return f"{found[1]} {found[2]}"


@dataclass(frozen=True)
class Boot:
    admin_keys: Sequence[str]
    lifetime_seconds: int
    """0 for none."""

    @classmethod
    def read(cls, settings: Settings) -> Boot:
        hours = settings["ec2_cluster_lifetime_hours"]
        if hours and not SHORTEST_LIFETIME_HOURS <= hours <= LONGEST_LIFETIME_HOURS:
            remedy = f"Give {SHORTEST_LIFETIME_HOURS} to {LONGEST_LIFETIME_HOURS}, or 0 for no limit."
            raise Refusal(Problem("inventory_lifetime", f"ec2_cluster_lifetime_hours is {hours:g}.", remedy))
        boot = cls([_key(text) for text in settings["ec2_cluster_admin_keys"]], round(hours * 3600))
        if len(boot.script("", "", 0)) > MOST_USER_DATA - 2048:
            cause = "ec2_cluster_admin_keys does not fit in an instance's user data."
            raise Refusal(Problem("inventory_admin_key", cause, "List fewer keys, or the short ed25519 kind."))
        return boot

    def script(self, own_key: str, user: str | None, scratch_disks: int | None) -> str:
        """With `scratch_disks` of None, for an instance that is not ours, it only authorises keys."""
        values = {
            "login": user or "",
            "own_key": " ".join(own_key.split()[:2]),
            "admin_keys": "\n".join(self.admin_keys),
            "launched": "no" if scratch_disks is None else "yes",
            "lifetime": str(self.lifetime_seconds),
            "scratch_folders": " ".join(scratch_folders(scratch_disks or 0)),
            "scratch_script": (FILES / "scratch.sh").read_text(encoding="utf-8"),
        }
        lines = ["#!/bin/sh", *(f"{name}={shlex.quote(value)}" for name, value in values.items())]
        return "\n".join([*lines, (FILES / "prepare.sh").read_text(encoding="utf-8")])
