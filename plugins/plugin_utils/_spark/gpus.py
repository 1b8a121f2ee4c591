"""The GPUs that a worker offers to its master."""

from __future__ import annotations

from typing import NamedTuple

from ...module_utils._core.report import Pending, Problem
from ...module_utils._gpu.health import lasting_faults
from ...module_utils._gpu.readiness import readiness
from ...module_utils._spark.collect import CONF
from .._core.planning import Peers, Survey
from .._rapids import discovery
from .cluster import Cluster

SCRIPT = f"{CONF}/discover-gpus"


class Offer(NamedTuple):
    gpus: int = 0
    unfit: tuple[str, ...] = ()
    """The UUIDs of GPUs that are left out."""
    reboot: Pending | None = None
    problems: tuple[Problem, ...] = ()
    """Why a GPU worker offers none, or fewer than it has."""


def _offer(survey: Survey) -> Offer:
    ready, listed = readiness(survey["gpus"]), discovery.listed(survey)
    if ready.reboot:
        return Offer(reboot=ready.reboot)
    unfit = [gpu for gpu in listed if gpu not in ready.gpus]
    problems = [Problem(**survey["gpus"]["problem"])] if survey["gpus"]["problem"] else []
    problems += [fault for gpu in unfit for fault in lasting_faults(gpu)]
    if not ready.gpus and not problems:
        remedy = "Check their compute mode, or take the host out of the group gpu."
        problems.append(Problem("no_gpu", "The driver shows no GPU that may be used.", remedy))
    return Offer(len(ready.gpus), tuple(gpu["uuid"] for gpu in unfit if gpu["uuid"]), None, tuple(problems))


def offer_of(cluster: Cluster) -> Offer:
    context, settings = cluster.context, cluster.context.settings
    offers = cluster.is_worker and context.host in context.as_set(settings["spark_gpu_hosts"])
    return _offer(context.survey) if offers and not settings["gpufleet_image_build"] else Offer()


def _counts(peers: Peers, serving: list[str], gpu_hosts: list[str]) -> dict[str, int]:
    return dict.fromkeys(serving, 0) | {host: _offer(peers[host]).gpus for host in set(serving) & set(gpu_hosts)}


def expected_gpus(cluster: Cluster) -> dict[str, int]:
    """How many GPUs each serving worker is to offer."""
    settings = cluster.context.settings
    gpu_hosts = [] if settings["gpufleet_image_build"] else settings["spark_gpu_hosts"]
    return cluster.context.once(_counts, cluster.members.serving, gpu_hosts)
