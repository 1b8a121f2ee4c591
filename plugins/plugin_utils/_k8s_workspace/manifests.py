"""The objects that make up one user's workspace."""

from __future__ import annotations

import hashlib
import json
from functools import cache
from typing import Any

import yaml

from ...module_utils._core.files import MARK
from ...module_utils._core.report import Problem, Refusal
from .._core.layout import ROOT
from .._core.planning import Settings, merged
from .._cuda_workspace.files import workspace_files
from .users import User

Object = dict[str, Any]

OURS = {"app.kubernetes.io/managed-by": "gpufleet"}
SPEC_DIGEST = "gpufleet/spec"
CONTAINER = "app"
WORKSPACE = "/workspace"
SCRIPTS = "/opt/gpufleet/workspace"
# NVIDIA's images set this to `all`, with which a container that asks for no GPU gets every one, uncounted.
NO_GPUS = [{"name": "NVIDIA_VISIBLE_DEVICES", "value": "none"}]


def reference(kind: str, name: str, namespace: str) -> Object:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}}


def _object(kind: str, name: str, namespace: str, **fields: Any) -> Object:
    return merged(reference(kind, name, namespace), {"metadata": {"labels": OURS}}, fields)


def is_ours(found: Object) -> bool:
    return bool(OURS.items() <= found["metadata"].get("labels", {}).items())


def claim(user: User, namespace: str, settings: Settings) -> Object:
    spec = {
        "accessModes": [settings["k8s_workspace_access_mode"]],
        "resources": {"requests": {"storage": settings["k8s_workspace_storage_size"]}},
    }
    if storage_class := settings["k8s_workspace_storage_class"]:
        spec["storageClassName"] = storage_class
    return _object("PersistentVolumeClaim", user.claim, namespace, spec=spec)


@cache
def seed_files() -> dict[str, str]:
    scripts = {path.name: path.read_text() for path in sorted(ROOT.glob("roles/k8s_workspace/files/*.sh"))}
    return {**scripts, **{f"file--{path.replace('/', '--')}": text for path, text in workspace_files().items()}}


def config_map(user: User, namespace: str) -> Object:
    return _object("ConfigMap", user.pod, namespace, data=seed_files())


def _container(user: User, settings: Settings, name: str, command: list[str], gpus: int) -> Object:
    resources, gpu = settings["k8s_workspace_resources"] or {}, settings["k8s_workspace_gpu_resource"].strip()
    if not all(
        kind in ("requests", "limits")
        and isinstance(amounts, dict)
        and not any("nvidia.com/" in key for key in amounts)
        for kind, amounts in resources.items()
    ):
        cause = "k8s_workspace_resources takes `requests` and `limits`, each a mapping, and no GPUs."
        raise Refusal(Problem("inventory_k8s_workspace_resources", cause, "GPUs are set by k8s_workspace_gpus."))
    directory = {"subPath": str(user.sub_path)} if user.sub_path.parts else {}
    return {
        "name": name,
        "image": user.image,
        "command": command,
        "workingDir": WORKSPACE,
        **({} if gpus else {"env": NO_GPUS}),
        "resources": merged(resources, {"limits": {gpu: gpus}}),
        "volumeMounts": [
            {"name": "workspace", "mountPath": WORKSPACE, **directory},
            {"name": "project", "mountPath": SCRIPTS, "readOnly": True},
        ],
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }


def pod(user: User, namespace: str, settings: Settings) -> Object:
    idle = "trap 'exit 0' TERM; while true; do sleep 3600 & wait $!; done"
    spec = {
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "initContainers": [_container(user, settings, "seed", ["/bin/sh", f"{SCRIPTS}/seed.sh", WORKSPACE], 0)],
        "containers": [_container(user, settings, CONTAINER, ["/bin/sh", "-c", idle], user.gpus)],
        "volumes": [
            {"name": "workspace", "persistentVolumeClaim": {"claimName": user.claim}},
            {"name": "project", "configMap": {"name": user.pod}},
        ],
    }
    if user.gpus:
        spec["tolerations"] = [{"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}]
    extra = settings["k8s_workspace_pod_spec"] or {}
    if reserved := sorted({"containers", "initContainers"} & set(extra)):
        cause = f"k8s_workspace_pod_spec sets {reserved[0]}, which would get round the GPU limit."
        raise Refusal(Problem("inventory_k8s_workspace_pod_spec", cause, "Take it out."))
    text = json.dumps(merged(spec, extra))  # It also makes plain values of Ansible's tagged ones.
    digest = hashlib.sha256(json.dumps(json.loads(text), sort_keys=True).encode()).hexdigest()[:16]
    # The cluster adds defaults to a spec, so a digest is what tells whether a pod was made from this one.
    metadata = {"annotations": {SPEC_DIGEST: digest, "kubectl.kubernetes.io/default-container": CONTAINER}}
    return _object("Pod", user.pod, namespace, metadata=metadata, spec=json.loads(text))


def as_file(manifest: Object) -> str:
    return f"# {MARK}\n{yaml.safe_dump(json.loads(json.dumps(manifest)), sort_keys=False, width=120)}"
