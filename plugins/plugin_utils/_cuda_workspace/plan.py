"""Which users lack a CUDA workspace, and which GPUs `make` builds for."""

from __future__ import annotations

import re
from typing import Any

from ...module_utils._core.files import MARK
from ...module_utils._core.masking import file_change
from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._cuda_workspace.workspace import ARCHITECTURES
from .._core.planning import Context, Needs, Plan, Settings
from .._core.rendering import render
from .._gpu.pool import cards_of, gpu_needs, gpu_surveys
from .._htcondor import accounts
from .._resolver.catalogue import Catalogue
from .._resolver.hardware import identify
from .files import workspace_files


def _path(settings: Settings) -> str:
    path: str = settings["cuda_workspace_path"].strip().removeprefix("~/")
    if (
        path.startswith("/")
        and "{user}" not in path
        and len(_users(settings, bool(settings["cuda_workspace_gpu_hosts"]))) > 1
    ):
        cause = f"cuda_workspace_path is {path}, so all users would share one workspace."
        raise Refusal(Problem("inventory_cuda_workspace_path", cause, "Put {user} in it, or make it relative."))
    return path


def _users(settings: Settings, with_pool: bool = True) -> list[str]:
    """On a pool's submit host, its users get a workspace too."""
    of_pool = accounts.listed(settings) if with_pool and "htcondor_users" in settings else {}
    return list(dict.fromkeys([*of_pool, *filter(None, map(str.strip, settings["cuda_workspace_users"]))]))


def needs(settings: Settings) -> Needs:
    return {
        "cuda_workspace": {"users": _users(settings), "path": _path(settings)},
        "commands": {"names": ["make"]},
        **gpu_needs(settings),
    }


def _architecture(capability: str) -> int:
    """8.6, 86 and sm_86 are all 86."""
    found = re.fullmatch(r"(?:sm_|compute_)?([1-9]\d?)\.?(\d)", capability.strip().lower())
    if not found or int(found[1]) < 2:
        cause = f"cuda_workspace_capabilities has {capability!r}, which is not a compute capability."
        raise Refusal(Problem("inventory_cuda_workspace_capabilities", cause, 'Write it as "8.0".'))
    return int(found[1] + found[2])


def _architectures(context: Context) -> str:
    settings, catalogue = context.settings, Catalogue(context.settings["gpufleet_catalogue"])
    hosts = settings["cuda_workspace_gpu_hosts"] or []
    gpus = [identify(catalogue, *card) for found in gpu_surveys(context, hosts) for card in cards_of(found)]
    named = [*(gpu.capability for gpu in gpus if gpu.capability), *(settings["cuda_workspace_capabilities"] or [])]
    if not all(host in context.peers for host in hosts):  # Those outside the limit keep their GPUs.
        named += re.findall(r"\b\d{2,3}\b", context.survey["cuda_workspace"]["architectures"].partition(":=")[2])
    return render("cuda_workspace", "cuda-archs.mk", architectures=sorted(set(map(_architecture, named))))


def plan(context: Context) -> Plan:
    found = context.survey["cuda_workspace"]
    values: dict[str, Any] = {"packages": [], "folders": {}, "architectures": {"absent_paths": [ARCHITECTURES]}}
    if context.settings["cuda_workspace_state"] == "absent":
        return Plan([Change(ARCHITECTURES, "present", None)] if MARK in found["architectures"] else [], values=values)

    changes = []
    if not context.survey["commands"]["make"]:
        values["packages"] = ["make"]
        changes.append(Change("make", None, "installed"))
    text = _architectures(context)
    values["architectures"] = {"files": [{"path": ARCHITECTURES, "content": text}]}
    if found["architectures"] != text:
        changes.append(file_change(ARCHITECTURES, found["architectures"] or None, text))
    for name in _users(context.settings, with_pool=bool(context.settings["cuda_workspace_gpu_hosts"])):
        # In check mode, an earlier role may be about to create the account. In a real run the module refuses it.
        workspace = found["users"][name] or {"folder": _path(context.settings), "seeded": False}
        if not workspace["seeded"]:
            values["folders"][name] = workspace["folder"]
            changes.append(Change(f"the CUDA workspace of {name}", None, workspace["folder"]))
    return Plan(changes, values={**values, "files": workspace_files() if values["folders"] else {}})
