"""The GPUs that a worker offers to its master."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...module_utils._core.report import Pending, Problem
from ...module_utils._gpu.health import lasting_faults
from ...module_utils._gpu.readiness import readiness
from ...module_utils._spark.collect import CONF
from .._core.planning import Survey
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


def offer_of(cluster: Cluster, host: str) -> Offer:
    settings = cluster.context.settings
    if host not in settings["spark_gpu_hosts"] or host not in cluster.workers or settings["gpufleet_image_build"]:
        return Offer()
    return _offer(cluster.context.peers[host])


def advertisement(cluster: Cluster) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The worker's properties, and the files that they name."""
    offer = offer_of(cluster, cluster.context.host)
    if not offer.gpus:
        return {}, []
    content = discovery.script(cluster.context.settings["gpufleet_nvidia_smi"], offer.unfit)
    properties = {"spark.worker.resource.gpu.amount": offer.gpus, "spark.worker.resource.gpu.discoveryScript": SCRIPT}
    return properties, [{"path": SCRIPT, "content": content, "mode": "0755"}]
