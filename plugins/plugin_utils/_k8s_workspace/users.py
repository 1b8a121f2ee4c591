"""The inventory's list of users, checked and with every setting filled in."""

from __future__ import annotations

import re
from collections import Counter
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Settings

POD_SUFFIX = "-nvhpc-cuda"
LONGEST_NAME = 63 - len(POD_SUFFIX)  # A pod's name is also its host name.
NAME = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")
OWN_SETTINGS: dict[str, dict[str, Any]] = {
    "name": {"type": "raw", "required": True},
    "gpus": {"type": "int"},
    "image": {"type": "str"},
    "claim": {"type": "str"},
    "sub_path": {"type": "str"},
    "start": {"type": "bool"},
    "state": {"type": "str", "choices": ["present", "absent"]},
}


class User(NamedTuple):
    name: str
    gpus: int
    image: str
    claim: str
    may_create_claim: bool
    sub_path: PurePosixPath
    start: bool
    present: bool

    @property
    def pod(self) -> str:
        return self.name + POD_SUFFIX


def _invalid(cause: str, remedy: str) -> Refusal:
    return Refusal(Problem("inventory_k8s_workspace_users", f"In k8s_workspace_users, {cause}.", remedy))


def _name(given: object) -> str:
    if not isinstance(given, str):
        raise _invalid(f"YAML read a name as {given!r}, which may not be what was typed", "Put it in quotes.")
    name = given.strip()
    if len(name) > LONGEST_NAME or not NAME.fullmatch(name):
        remedy = f"Use at most {LONGEST_NAME} lower-case letters and digits, with - or . between them."
        raise _invalid(f"{name[:80]!r} cannot be part of a pod's name", remedy)
    return name


def _user(entry: object, settings: Settings) -> User:
    given = entry if isinstance(entry, dict) else {"name": entry}
    checked = ArgumentSpecValidator(OWN_SETTINGS).validate({key: v for key, v in given.items() if v not in (None, "")})
    if checked.error_messages:
        raise _invalid(f"{entry} is not valid: {checked.error_messages[0].rstrip('.')}", "Correct it in the inventory.")
    own = checked.validated_parameters
    name = _name(own["name"])

    def setting(key: str) -> Any:
        return settings[f"k8s_workspace_{key}"] if own[key] is None else own[key]

    sub_path, claim = PurePosixPath((own["sub_path"] or name).strip()), (setting("claim") or "").strip()
    if sub_path.is_absolute() or ".." in sub_path.parts:
        raise _invalid(f"the sub_path of {name} leaves the claim", "Give a path within it, or . for all of it.")
    if setting("gpus") < 0:
        raise _invalid(f"{name} has {setting('gpus')} GPUs", "Give 0 or more.")
    return User(
        name=name,
        gpus=setting("gpus"),
        image=setting("image").strip(),
        claim=claim or f"{name}-workspace",
        may_create_claim=not claim or settings["k8s_workspace_create_claim"],
        sub_path=sub_path,
        start=setting("start"),
        present=setting("state") == "present" == settings["k8s_workspace_state"],
    )


def read_users(settings: Settings) -> list[User]:
    users = [_user(entry, settings) for entry in settings["k8s_workspace_users"] or []]
    for name, times in Counter(user.name for user in users).items():
        if times > 1:
            raise _invalid(f"{name} is listed {times} times", "Keep one entry.")
    for one, other in combinations([user for user in users if user.present], 2):
        outer, inner = sorted([one.sub_path.parts, other.sub_path.parts], key=len)
        if one.claim == other.claim and inner[: len(outer)] == outer:
            cause = f"{one.name} and {other.name} would see each other's files on the claim {one.claim}"
            raise _invalid(cause, "Give each a sub_path that is outside the other's.")
    return users
