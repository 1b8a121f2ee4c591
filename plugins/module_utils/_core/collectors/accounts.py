"""Users and their groups."""

import grp
import os
import pwd
from typing import Any, Iterable


def _user(name: str) -> "dict[str, Any] | None":
    try:
        entry = pwd.getpwnam(name)
    except KeyError:
        return None
    groups = []
    for gid in os.getgrouplist(name, entry.pw_gid):
        try:
            groups.append(grp.getgrgid(gid).gr_name)
        except KeyError:  # A directory service may give a group no name.
            continue
    return {"uid": entry.pw_uid, "gid": entry.pw_gid, "home": entry.pw_dir, "groups": groups}


def collect(module: Any, names: Iterable[str]) -> "dict[str, Any]":
    """Each user's `uid`, `gid`, `home` and `groups`, or None for one that does not exist."""
    return {name: _user(name) for name in names}
