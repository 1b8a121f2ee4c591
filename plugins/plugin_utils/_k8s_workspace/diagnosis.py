"""Why the cluster refused an object, or why a pod does not run."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...module_utils._core.report import Problem
from .manifests import Object

REMEDIES = {
    "no_free_gpu": "Delete a pod that holds a GPU, or lower k8s_workspace_gpus. If none does, check the device plugin.",
    "unschedulable": "Check the nodes' free CPU and memory, their taints, and k8s_workspace_pod_spec.",
    "claim_unbound": "Set k8s_workspace_storage_class to a class of this cluster, or name a bound claim.",
    "image_pull": "Check k8s_workspace_image, the node's way to its registry, and imagePullSecrets.",
    "pod_cannot_start": "See `kubectl describe pod` for its volumes and its node.",
    "pod_failed": "See `kubectl describe pod`. The image needs /bin/sh, and its user must be able to write the claim.",
    "quota_exceeded": "Free some of the quota, ask for less, or set what it counts in k8s_workspace_resources.",
    "forbidden": "Check k8s_workspace_namespace, and the rights that docs/kubernetes.md lists.",
    "kubernetes_refused": "Correct the setting that it names.",
    "kubernetes_unreachable": "Check that `kubectl get pods` works with the same kubeconfig and context.",
}
PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
START_FAILURES = ("FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "Failed")


def _problem(code: str, cause: str) -> Problem:
    return Problem(code, cause.strip().rstrip(".") + ".", REMEDIES[code])


def refusal(what: str, error: str) -> Problem:
    """`error` is kubernetes.core's text, which quotes the API server's answer."""
    quoted = re.search(r'"message": ?"(.*?)", ?"reason": ?"(\w+)"', error)
    if not quoted or quoted[2] == "Unauthorized":
        return _problem("kubernetes_unreachable", f"The cluster did not serve {what}: {error[:600]}")
    message = re.sub(r"\\+([\"'])", r"\1", quoted[1])
    code = "kubernetes_refused"
    if re.search(r"(exceeded|failed) quota", message):
        code = "quota_exceeded"
    elif quoted[2] == "NotFound" or (" cannot " in message and quoted[2] == "Forbidden"):
        code = "forbidden"
    return _problem(code, f"The cluster refused {what}: {message}")


def _about(item: Object, events: Iterable[Object]) -> list[Object]:
    """Oldest first. An earlier object of the same name has another uid."""
    own = [event for event in events if event["involvedObject"].get("uid") == item["metadata"]["uid"]]
    return sorted(own, key=lambda event: int(event["metadata"]["resourceVersion"]))


def _unscheduled(name: str, message: str, claim_events: list[Object]) -> Problem | None:
    last = claim_events[-1] if claim_events else {"reason": "", "message": ""}
    if "unbound" in message or last["reason"] == "ProvisioningFailed":
        if last["reason"] in ("Provisioning", "ExternalProvisioning", "ProvisioningSucceeded"):
            return None
        return _problem("claim_unbound", f"The claim of {name} is not bound: {last['message'] or message}")
    if not message:
        return None
    if "Insufficient nvidia.com/" in message:
        return _problem("no_free_gpu", f"No node has enough free GPUs for {name}: {message}")
    return _problem("unschedulable", f"No node can take {name}: {message}")


def _containers(pod: Object, state: str) -> list[Object]:
    statuses = [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]
    return [status["state"][state] for status in statuses if state in status["state"]]


def ending(pod: Object) -> Problem | None:
    """Why a pod will never run."""
    if pod["status"]["phase"] not in ("Failed", "Succeeded"):
        return None
    ends = [pod["status"], *(end for end in _containers(pod, "terminated") if end["exitCode"])]
    said = " ".join(f"{end[key]}" for end in ends for key in ("reason", "message") if end.get(key))
    return _problem("pod_failed", f"{pod['metadata']['name']} has ended: {said or 'its command exited'}")


def obstacle(pod: Object, claim: Object | None, events: list[Object]) -> Problem | None:
    """What holds a pod up now. None while it makes progress, as during a long pull or while a node is added."""
    name, own = pod["metadata"]["name"], _about(pod, events)
    if not pod["spec"].get("nodeName"):
        if any(event["reason"] in ("TriggeredScaleUp", "Nominated") for event in own):
            return None
        refused = [item for item in pod["status"].get("conditions", []) if item.get("reason") == "Unschedulable"]
        return _unscheduled(name, refused[0]["message"] if refused else "", _about(claim, events) if claim else [])
    for waiting in _containers(pod, "waiting"):
        if waiting.get("reason") in PULL_FAILURES:
            # Once the kubelet backs off, only an event still has the registry's own words.
            pulls = [event["message"] for event in own if event["message"].startswith("Failed to pull image")]
            said = pulls[-1] if pulls else waiting.get("message", waiting["reason"])
            return _problem("image_pull", f"The image of {name} cannot be pulled: {said}")
    if own and own[-1]["reason"] in START_FAILURES:
        return _problem("pod_cannot_start", f"{name} cannot start: {own[-1]['message']}")
    return None


def lateness(pod: Object, events: list[Object], seconds: int) -> Problem:
    own = _about(pod, events)
    last = f" Its last event is: {own[-1]['message']}" if own else ""
    cause = f"{pod['metadata']['name']} is not running after {seconds} s.{last}"
    return Problem("pod_late", cause, "It is left to start. Run again, or raise k8s_workspace_wait_seconds.")
