"""Waits for pods to run, and gives up early on one whose obstacle lasts."""

from __future__ import annotations

import time
from collections.abc import Iterable

from ...module_utils._core.report import Problem
from . import diagnosis
from .api import Api
from .users import User


def wait_for(api: Api, users: Iterable[User], seconds: int, grace: int) -> dict[str, Problem]:
    """Gives the reason for each user whose pod does not run."""
    waiting, began = list(users), time.monotonic()
    failed: dict[str, Problem] = {}
    blocked_since: dict[str, float] = {}
    while waiting:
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
        time.sleep(min(5.0, (now - began) / 10) if waiting else 0)
    return failed
