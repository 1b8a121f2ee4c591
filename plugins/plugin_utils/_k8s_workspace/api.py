"""One namespace of a cluster, reached through the modules of kubernetes.core."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .changes import Namespace, label
from .diagnosis import refusal
from .manifests import CONTAINER, Object

Call = Callable[..., dict[str, Any]]
"""Runs a module of kubernetes.core, given its short name, `dry_run` and its arguments."""

DELETION_SECONDS = 180


def default_namespace(kubeconfig: str | None, context: str | None) -> str:
    """The one that kubectl would use. kubernetes.core has no default."""
    from kubernetes.config import ConfigException, list_kube_config_contexts

    try:
        contexts, current = list_kube_config_contexts(kubeconfig)
    except ConfigException as error:
        remedy = "Set k8s_workspace_kubeconfig, or k8s_workspace_namespace if the credentials come from elsewhere."
        raise Refusal(Problem("inventory_kubeconfig", f"No kubeconfig could be read: {error}", remedy)) from error
    named = {item["name"]: item["context"] for item in contexts}
    if context and context not in named:
        cause = f"The kubeconfig has no context {context}. It has: {', '.join(named)}."
        raise Refusal(Problem("inventory_kubeconfig", cause, "Correct k8s_workspace_context."))
    return str(named[context or current["name"]].get("namespace") or "default")


class Api:
    def __init__(self, call: Call, namespace: str) -> None:
        self._call = call
        self.namespace = namespace

    def _checked(self, what: str, module: str, **arguments: Any) -> dict[str, Any]:
        outcome = self._call(module, **arguments)
        if outcome.get("failed"):
            raise Refusal(refusal(what, str(outcome.get("msg") or outcome.get("module_stderr"))))
        return outcome

    def objects(self, kind: str) -> dict[str, Object]:
        what = f"the list of {kind}s in {self.namespace}"
        found = self._checked(what, "k8s_info", api_version="v1", kind=kind, namespace=self.namespace)
        return {item["metadata"]["name"]: item for item in found["resources"]}

    def survey(self) -> Namespace:
        return Namespace(self.namespace, *map(self.objects, ("Pod", "PersistentVolumeClaim", "ConfigMap")))

    def _each(self, items: Sequence[Object], **arguments: Any) -> dict[str, Problem]:
        """One call for all of `items`. Gives what went wrong, by label."""
        if not items:
            return {}
        outcome = self._checked(label(items[0]), "k8s", definition=list(items), continue_on_error=True, **arguments)
        results = outcome["result"]["results"] if len(items) > 1 else [outcome]
        errors = {label(item): done["error"] for item, done in zip(items, results, strict=True) if "error" in done}
        return {what: refusal(what, error["msg"]) for what, error in errors.items()}

    def apply(self, items: Sequence[Object], dry_run: bool = False) -> dict[str, Problem]:
        return self._each(items, apply=True, dry_run=dry_run)

    def delete(self, items: Sequence[Object]) -> dict[str, Problem]:
        """All are told to go before any is waited for."""
        pods = [item for item in items if item["kind"] == "Pod"]
        waiting = {"wait": True, "wait_sleep": 1, "wait_timeout": DELETION_SECONDS}
        return self._each(items, state="absent") or self._each(pods, state="absent", **waiting)

    def run(self, pod: str, command: str) -> tuple[int, str]:
        place = {"namespace": self.namespace, "pod": pod, "container": CONTAINER}
        done = self._checked(f"a command in {pod}", "k8s_exec", command=command, **place)
        return done["rc"], done["stdout"] + done["stderr"]
