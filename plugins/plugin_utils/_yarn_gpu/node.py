"""What `cdp_gpu` and `yarn_gpu` both work out about a host."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Problem, Refusal
from ...module_utils._gpu.readiness import readiness
from ...module_utils._yarn_gpu.host import USUAL_NVIDIA_SMI
from .._core.planning import Context, Needs, Plan, Settings
from .._gpu.pool import gpu_needs


def needs(role: str, settings: Settings) -> Needs:
    executable, root = settings["gpufleet_nvidia_smi"], settings["gpufleet_host_root"]
    return {role: {"root": root, "nvidia_smi": executable}, **gpu_needs(settings)}


def _aliases(context: Context, role: str) -> list[str]:
    if given := context.settings[f"{role}_hostname"]:
        return [given]
    survey = context.survey
    names = [survey[role]["fqdn"], survey["os"]["hostname"], survey["address"], context.host]
    return list(dict.fromkeys(name for name in names if name and not name.startswith("localhost"))) or [context.host]


def topology(context: Context, role: str) -> dict[str, Any]:
    return {"node": {"aliases": _aliases(context, role)}}


def _refuse_mig(context: Context, gpus: list[dict[str, Any]]) -> None:
    if split := [str(gpu["index"]) for gpu in gpus if gpu["mig_enabled"]]:
        cause = f"MIG is on for GPU {', '.join(split)} of {context.host}, and YARN schedules whole GPUs only."
        raise Refusal(Problem("gpu_mig", cause, "Turn MIG off there, or keep this host's GPUs out of YARN."))


def plan(context: Context, role: str, offers_gpus: bool) -> Plan:
    """`node` is the host as the modules take it. `validate` says whether the role is to check its GPUs first."""
    found, state = context.survey[role], context.settings[f"{role}_state"]
    offers_gpus = offers_gpus and state == "present"
    gpus = readiness(context.survey["gpus"]).gpus if offers_gpus else []
    lacks = offers_gpus and not gpus
    _refuse_mig(context, gpus)
    # The GPU target validates ahead of us, and leaves no usable GPU in a dry run or while a reboot is pending.
    seen_to = "nvidia_driver" in context.roles
    cause = f"{context.host} has no usable GPU yet, so it offers none to YARN."
    node = {
        "name": context.host,
        "aliases": _aliases(context, role),
        "state": state,
        "gpus": len(gpus),
        "nvidia_smi": found["nvidia_smi"] or USUAL_NVIDIA_SMI,
        "cgroup_v1": found["devices_cgroup"] is not None,
        "may_reboot": context.settings["gpufleet_reboot"] and found["boot_tool"] is not None,
        "drained": found["drained"],
    }
    return Plan(
        warnings=[Problem("gpus_not_ready", cause, "Run again once its driver works.")] if lacks else [],
        values={
            "node": node,
            "validate": offers_gpus and not seen_to,
            "boot_tool": found["boot_tool"],
            "devices_cgroup": found["devices_cgroup"],
        },
    )
