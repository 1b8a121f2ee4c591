"""How a namespace differs from the wanted workspaces. It does no I/O."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...module_utils._core.report import Change, Pending, Problem, Refusal
from .._core.planning import Settings
from . import manifests
from .manifests import SPEC_DIGEST, Object, is_ours
from .users import User


class Namespace(NamedTuple):
    """Its objects, by name."""

    name: str
    pods: Mapping[str, Object]
    claims: Mapping[str, Object]
    config_maps: Mapping[str, Object]


@dataclass
class Work:
    delete: list[Object] = field(default_factory=list)
    create: list[Object] = field(default_factory=list)
    await_pods: list[User] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    pending: list[Pending] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def label(item: Object) -> str:
    return f"{item['kind'].lower()}/{item['metadata']['name']}"


def _outline(pod: Object) -> str:
    """What a user who edits their own pods.yml would change."""
    container = pod["spec"]["containers"][0]
    limits = container.get("resources", {}).get("limits", {})
    gpus = ", ".join(f"{count} {name}" for name, count in limits.items() if "/" in name) or "no GPU limit"
    return f"{gpus} on {container['image']}"


def _difference(found: Object, wanted: Object) -> str | None:
    # A cluster's admission rules may send an image through a mirror, which leaves the last part of its name.
    (gpus, _, image), (wanted_gpus, _, wanted_image) = (_outline(pod).partition(" on ") for pod in (found, wanted))
    if gpus != wanted_gpus or image.rpartition("/")[2] != wanted_image.rpartition("/")[2]:
        return f"it has {_outline(found)}, and should have {_outline(wanted)}"
    if found["metadata"].get("annotations", {}).get(SPEC_DIGEST) != wanted["metadata"]["annotations"][SPEC_DIGEST]:
        return "it was made from other settings"
    return None


def _plan_pod(work: Work, user: User, wanted: Object, found: Object | None, consent: bool) -> None:
    if found is None:
        if not user.start:
            return
        before = None
    else:
        phase = "Terminating" if "deletionTimestamp" in found["metadata"] else found["status"]["phase"]
        difference, is_over = _difference(found, wanted), phase in ("Terminating", "Succeeded", "Failed")
        if is_over and not user.start:
            return
        if not is_over and not difference:
            work.await_pods += [user] if user.start else []
            return
        # Nobody is at work in a pod that has not started.
        if not (is_over or consent or (user.start and phase == "Pending" and is_ours(found))):
            remedy = (
                f"Its user can delete it and apply pods.yml; or run with gpufleet_restart=true. {user.claim} stays."
            )
            work.pending.append(Pending("restart", label(wanted), f"{difference}. {remedy}"))
            return
        work.delete.append(wanted)
        before = f"{phase}, {_outline(found)}"
    work.create.append(wanted)
    work.await_pods.append(user)
    work.changes.append(Change(label(wanted), before, _outline(wanted)))


def _plan_claim(work: Work, user: User, namespace: Namespace, settings: Settings) -> None:
    wanted, found = manifests.claim(user, namespace.name, settings), namespace.claims.get(user.claim)
    if found and "deletionTimestamp" in found["metadata"]:
        cause = f"The claim {user.claim} is being deleted, and goes with the last pod that uses it."
        raise Refusal(Problem("claim_terminating", cause, "Copy its data out of that pod first."))
    if found or wanted in work.create:
        return
    if not user.may_create_claim:
        others = ", ".join(sorted(namespace.claims)) or "none"
        cause = f"The namespace {namespace.name} has no claim {user.claim}. It has: {others}."
        raise Refusal(Problem("claim_missing", cause, "Correct the name, or set k8s_workspace_create_claim to true."))
    work.create.append(wanted)
    work.changes.append(Change(label(wanted), None, settings["k8s_workspace_storage_size"]))


def _plan_config_map(work: Work, user: User, namespace: Namespace) -> None:
    wanted, found = manifests.config_map(user, namespace.name), namespace.config_maps.get(user.pod)
    if found and not is_ours(found):
        cause = f"The ConfigMap {user.pod} exists, and gpufleet did not make it."
        raise Refusal(Problem("name_taken", cause, "Rename or delete it."))
    if not found or found.get("data") != wanted["data"]:
        work.create.append(wanted)
        work.changes.append(Change(label(wanted), "other content" if found else None, "written"))


def _plan_removal(work: Work, user: User, namespace: Namespace) -> None:
    for kind, objects in (("Pod", namespace.pods), ("ConfigMap", namespace.config_maps)):
        item, found = manifests.reference(kind, user.pod, namespace.name), objects.get(user.pod)
        if found and is_ours(found):
            work.delete.append(item)
            work.changes.append(Change(label(item), "present", None))
        elif found:
            cause = f"{label(item)} was not made from gpufleet's files, so it stays."
            work.warnings.append(Problem("not_ours", cause, f"Remove it with: kubectl delete {label(item)}"))


def plan(users: Iterable[User], namespace: Namespace, settings: Settings) -> Work:
    work = Work()
    for user in users:
        if not user.present:
            _plan_removal(work, user, namespace)
            continue
        _plan_claim(work, user, namespace, settings)
        _plan_config_map(work, user, namespace)
        wanted = manifests.pod(user, namespace.name, settings)
        _plan_pod(work, user, wanted, namespace.pods.get(user.pod), settings["gpufleet_restart"])
    return work
