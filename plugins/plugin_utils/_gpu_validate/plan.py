"""Judges a host's GPUs from its survey, as the module `nvidia_smi_validate` does on the host."""

from __future__ import annotations

from ...module_utils._core.report import Refusal
from ...module_utils._gpu import validation
from ...module_utils._gpu.xids import Xid
from .._core.planning import Context, Needs, Plan, Settings
from .._gpu.pool import gpu_needs


def needs(settings: Settings) -> Needs:
    return gpu_needs(settings)


def cluster_needs(host: str, settings: Settings) -> Needs:
    return {"gpu_validate": {"root": settings["gpufleet_host_root"]}}


def plan(context: Context) -> Plan:
    """The role changes nothing."""
    return Plan()


def health(context: Context) -> Plan:
    settings, logged = context.settings, context.survey["gpu_validate"]["xids"]
    if settings["gpufleet_image_build"]:
        return Plan()
    asked = {name: settings[f"gpu_validate_{name}"] for name in validation.Request._fields}
    asked["driver_version"] = asked["driver_version"] or settings.get("nvidia_driver_version")
    xids = None if logged is None else [Xid(*fields) for fields in logged]
    verdict = validation.judge(context.survey["gpus"], xids, validation.request(asked))
    if verdict.problems:
        raise Refusal(*verdict.problems)
    return Plan(pending=verdict.pending, warnings=verdict.warnings, facts={"gpus": verdict.gpus})
