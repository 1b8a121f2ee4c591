"""The pool's users: one UID each, on every host."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Peers, Settings
from .pool import Pool

FIRST_UID = 20000  # Clear of the numbers that useradd gives to each host's own accounts.


def listed(settings: Settings) -> dict[str, int | None]:
    """Each name in `htcondor_users`, with the UID that the inventory gives it."""
    users: dict[str, int | None] = {}
    for item in settings["htcondor_users"]:
        if unknown := isinstance(item, Mapping) and [str(key) for key in item if key not in ("name", "uid")]:
            cause = f"In htcondor_users, the item of {item.get('name')} has the unknown key {', '.join(unknown)}."
            remedy = "An item takes only name and uid. gpufleet never removes an account."
            raise Refusal(Problem("inventory_htcondor_users", cause, remedy))
        name, uid = (item.get("name"), item.get("uid")) if isinstance(item, Mapping) else (item, None)
        name = str(name or "").strip()
        if not re.fullmatch(r"\w[\w.-]{0,31}", name, re.ASCII) or name in ("root", "condor") or name.isdigit():
            cause = f"htcondor_users has {item!r}, which is not the name of an ordinary account."
            raise Refusal(Problem("inventory_htcondor_users", cause, "List names, or items of name and uid."))
        if uid is not None and not str(uid).isdigit():
            raise Refusal(Problem("inventory_htcondor_users", f"The uid of {name} is {uid!r}.", "Give a number."))
        users[name] = None if uid is None else int(uid)
    return users


def uids(pool: Pool) -> dict[str, int]:
    """The inventory's UID, else the one on a host that has the account, else one that is free on every host."""
    return pool.context.once(_uids, pool.surveys, tuple(listed(pool.context.settings).items()))


def _uids(peers: Peers, members: Peers, users: tuple[tuple[str, int | None], ...]) -> dict[str, int]:
    surveys, chosen = members.values(), dict(users)
    for name, uid in chosen.items():
        found = (survey["accounts"][name]["uid"] for survey in surveys if survey["accounts"].get(name))
        chosen[name] = uid or next(found, None)
    taken = {*chosen.values(), *(uid for survey in surveys for uid in survey["htcondor"]["uids"])}
    free = (uid for uid in count(FIRST_UID) if uid not in taken)
    return {name: uid or next(free) for name, uid in chosen.items()}


def home_of(pool: Pool, name: str) -> str:
    account = pool.context.survey["accounts"][name]
    return str(account["home"]) if account else f"/home/{name}"


def missing_here(pool: Pool) -> tuple[list[dict[str, Any]], list[Problem]]:
    """The accounts to create on this host, and warnings about those that exist with another UID."""
    survey, create, differing = pool.context.survey, [], []
    for name, uid in uids(pool).items():
        account = survey["accounts"][name]
        if account is None and uid in survey["htcondor"]["uids"]:
            cause = f"{name} has the UID {uid}, which belongs to another account on this host."
            raise Refusal(Problem("uid_taken", cause, "Give one of the two another UID."))
        if account is None:
            create.append({"name": name, "uid": uid, "home": home_of(pool, name)})
        elif account["uid"] != uid:
            cause = f"{name} has the UID {account['uid']} on this host, and {uid} in the pool."
            differing.append(Problem("uid_differs", cause, "Make them the same before you share a file system."))
    if differing and pool.context.settings["htcondor_shared_filesystem"]:
        raise Refusal(*differing)
    return create, differing
