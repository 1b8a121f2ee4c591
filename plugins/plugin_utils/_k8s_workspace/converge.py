"""Brings a namespace and the users' pods.yml files to their wanted state."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from shlex import quote
from typing import Any

from ...module_utils._core.files import MARK, SAVED_SUFFIX
from ...module_utils._core.report import Change, Problem, Refusal, result
from .._core.planning import Settings, merged
from . import changes, manifests
from .api import Api
from .manifests import Object
from .users import User
from .waiting import wait_for


def _write(path: Path, text: str | None) -> None:
    """None removes the file. One that we did not write is set aside, never lost."""
    if text is None:
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and MARK.encode() not in path.read_bytes():
        saved = path.with_name(path.name + SAVED_SUFFIX)
        if saved.exists():
            raise FileExistsError(f"{path} is not gpufleet's, and {saved.name} is taken")
        path.rename(saved)
    path.write_text(text, encoding="utf-8")


def _stale_files(users: Sequence[User], pods: Mapping[str, Object], folder: Path) -> dict[Path, str | None]:
    stale: dict[Path, str | None] = {}
    for user in users:
        path = folder / user.name / "pods.yml"
        found = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
        if user.present and found != (text := manifests.as_file(pods[user.name])):
            stale[path] = text
        elif not user.present and MARK in found:
            stale[path] = None
    return stale


def _check_acceptable(api: Api, pods: Sequence[Object]) -> None:
    """Before a pod is handed to a user or replaces another. The quota may be free by the time it is applied."""
    copies = [merged(pod, {"metadata": {"name": f"{pod['metadata']['name']}-trial"}}) for pod in pods]
    refused = [found for found in api.apply(copies, dry_run=True).values() if "exceeded quota" not in found.cause]
    if refused:
        raise Refusal(*(found._replace(cause=found.cause.replace("-cuda-trial", "-cuda")) for found in refused))


def _notes(users: Sequence[User], started: Sequence[str], folder: Path, kubectl: str) -> list[str]:
    notes = []
    for user in filter(lambda user: user.present, users):
        enter = f"{kubectl} exec -it {user.pod} -- /bin/bash"
        if user.name in started:
            notes.append(f"{user.name}: {enter}")
        else:
            notes.append(f"{user.name}: {kubectl} apply -f {quote(str(folder / user.name / 'pods.yml'))}, then {enter}")
    return notes


def converge(
    api: Api, users: Sequence[User], settings: Settings, folder: Path, kubectl: str, check_mode: bool
) -> dict[str, Any]:
    """The task's result. Its `started` names the users whose pods run and are to be proved."""
    pods = {user.name: manifests.pod(user, api.namespace, settings) for user in users if user.present}
    work = changes.plan(users, api.survey(), settings)
    files = _stale_files(users, pods, folder)
    work.changes += [
        Change(str(path), "present" if path.exists() else None, text and "written") for path, text in files.items()
    ]
    _check_acceptable(
        api, [pod for name, pod in pods.items() if folder / name / "pods.yml" in files or pod in work.delete]
    )
    if check_mode:
        return {**result(work.changes, work.pending, warnings=work.warnings), "started": []}

    try:
        for path, text in files.items():
            _write(path, text)
    except OSError as error:
        cause = f"A pods.yml could not be written: {error}."
        raise Refusal(Problem("write_failed", cause, "Check k8s_workspace_directory.")) from error
    refused = api.delete(work.delete)
    refused |= api.apply([item for item in work.create if changes.label(item) not in refused])
    awaited = [
        user
        for user in work.await_pods
        if not {f"pod/{user.pod}", f"configmap/{user.pod}", f"persistentvolumeclaim/{user.claim}"} & set(refused)
    ]
    stuck = wait_for(api, awaited, settings["k8s_workspace_wait_seconds"], settings["k8s_workspace_grace_seconds"])
    started = [user.name for user in awaited if user.name not in stuck]
    done = [change for change in work.changes if change.what not in refused]
    problems = [*refused.values(), *stuck.values()]
    notes = _notes([user for user in users if not problems or user.name in started], started, folder, kubectl)
    return {**result(done, work.pending, problems, work.warnings, notes), "started": started}
