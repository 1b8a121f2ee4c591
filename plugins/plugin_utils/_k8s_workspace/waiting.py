"""Waits for pods to run, and gives up early on one that stays blocked."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable

from ...module_utils._core.report import Problem
from ...module_utils._core.waiting import attempts
from . import diagnosis
from .api import Api
from .users import User


def wait_for(api: Api, users: Iterable[User], seconds: int, grace: int) -> dict[str, Problem]:
    """The problem of each user whose pod is not running after `seconds`, or has been blocked for `grace`."""
    waiting, began = list(users), time.monotonic()
    failed: dict[str, Problem] = {}
    blocked_since: dict[str, float] = {}
    for _ in attempts(math.inf, 0.1, longest=5, growth=1.1) if waiting else ():
        pods = api.objects("Pod")
        waiting = [user for user in waiting if user.pod not in pods or pods[user.pod]["status"]["phase"] != "Running"]
        if not waiting:
            break
        events = list(api.objects("Event").values())
        unplaced = any(not pods[user.pod]["spec"].get("nodeName") for user in waiting if user.pod in pods)
        claims, now = api.objects("PersistentVolumeClaim") if unplaced else {}, time.monotonic()
        for user in waiting:
            pod = pods.get(user.pod)
            if pod is None:
                failed[user.name] = Problem("pod_deleted", f"{user.pod} was deleted while it started.", "Run again.")
                continue
            obstacle = diagnosis.obstacle(pod, claims.get(user.claim), events)
            if obstacle is None:
                blocked_since.pop(user.name, None)
            if ending := diagnosis.ending(pod):
                failed[user.name] = ending
            elif obstacle and now - blocked_since.setdefault(user.name, now) >= grace:
                failed[user.name] = obstacle
            elif now - began >= seconds:
                failed[user.name] = obstacle or diagnosis.lateness(pod, events, seconds)
        waiting = [user for user in waiting if user.name not in failed]
        if not waiting:
            break
    return failed
