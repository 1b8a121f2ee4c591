"""Runs nvidia-smi and a freshly compiled kernel in pods."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from typing import Any

from ...module_utils._core.report import Problem, Refusal, result
from .api import Api
from .manifests import SCRIPTS
from .users import User

SECONDS = 300
TIMED_OUT = 124
BUSY = re.compile(r"out of memory|busy or unavailable")
REMEDIES = {
    "nvidia-smi": "If NVIDIA's runtime is not the node's default, set runtimeClassName in k8s_workspace_pod_spec.",
    "make": "k8s_workspace_image needs nvcc, make and a g++.",
    "the kernel": "Check that the node's driver is new enough for the image's CUDA, and that its GPUs are healthy.",
}


def verdict(user: User, status: int, output: str) -> Problem | bool:
    """True if the pod works, False if its user's own work keeps the GPU too busy to tell."""
    seen = len(re.findall(r"^GPU \d+:", output, re.MULTILINE))
    if seen > user.gpus:
        cause = f"{user.pod} sees {seen} GPUs, but its limit is {user.gpus}, so it can use those of others."
        return Problem("gpus_not_isolated", cause, "Check the node's container runtime and device plugin.")
    if status == 0:
        return True
    *_, step, said = ["", "nvidia-smi", *re.split(r"^step: (.*)$", output, flags=re.MULTILINE)]
    step = step if step in REMEDIES else "nvidia-smi"
    if step == "the kernel" and BUSY.search(said):
        return False
    how = f"did not end within {SECONDS} s" if status == TIMED_OUT else "failed"
    return Problem("proof_failed", f"In {user.pod}, {step} {how}: {said.strip()[-1500:]}", REMEDIES[step])


def prove(api: Api, users: Iterable[User]) -> dict[str, Any]:
    began = time.monotonic()
    verdicts: dict[str, Problem | bool] = {}
    for user in users:
        try:
            verdicts[user.pod] = verdict(
                user, *api.run(user.pod, f"timeout {SECONDS} sh {SCRIPTS}/prove.sh {user.gpus}")
            )
        except Refusal as refusal:
            verdicts[user.pod] = refusal.problems[0]
    passed = [pod for pod, found in verdicts.items() if found is True]
    unproved = [pod for pod, found in verdicts.items() if found is False]
    proof = {
        "target": "kubernetes",
        "result": f"{len(passed)} of {len(verdicts)} pods passed",
        "passed": passed,
        "unproved": unproved,
        "seconds": round(time.monotonic() - began, 1),
    }
    return result(
        problems=[found for found in verdicts.values() if isinstance(found, Problem)],
        warnings=[
            Problem("unproved", f"The GPU of {pod} is busy.", "Run again later to prove it.") for pod in unproved
        ],
        proof=proof,
    )
