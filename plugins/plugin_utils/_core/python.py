"""Brings Python 3 to a node that lacks it."""

from __future__ import annotations

from collections.abc import Callable
from shlex import quote
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .action import FleetAction

PYTHON = "/usr/bin/python3"
FACT = "discovered_interpreter_python"
NOT_FOUND = 127

# CentOS 7's own mirrors are gone, so where they fail the package comes from its vault.
INSTALL = r"""
if command -v apt-get >/dev/null; then
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends python3
elif command -v dnf >/dev/null; then
    dnf -qy install python3
elif ! yum -qy install python3; then
    folder=$(mktemp -d) && trap 'rm -r "$folder"' EXIT
    for part in os updates; do
        echo "[gpufleet-$part]"
        echo "baseurl=https://vault.centos.org/7.9.2009/$part/\$basearch/"
        echo "gpgkey=file:///etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7"
        echo "gpgcheck=1"
    done >"$folder/vault.repo"
    yum -qy --setopt=reposdir="$folder" install python3
fi
"""


def _lacks_python3(outcome: dict[str, Any]) -> bool:
    """No interpreter started, or Python 2 did."""
    said = f"{outcome.get('module_stdout')} {outcome.get('module_stderr')}"
    return bool(outcome.get("failed")) and (outcome.get("rc") == NOT_FOUND or "SyntaxError" in said)


def with_python(action: FleetAction, call: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Make a run's first module call. A node that has Python 3 pays nothing for this."""
    outcome = call()
    chosen = str(action.variable("ansible_python_interpreter", "auto"))
    if not _lacks_python3(outcome) or action._task.delegate_to or not (chosen == PYTHON or chosen.startswith("auto")):
        return outcome

    missing = action.shell(f"test -x {PYTHON}", become=False)["rc"] != 0
    if missing:
        _install(action)
    action.variables["ansible_facts"][FACT] = PYTHON
    outcome = call()
    return {**outcome, "changed": missing, "ansible_facts": {FACT: PYTHON}}


def _install(action: FleetAction) -> None:
    if action._task.check_mode:
        cause = "This host has no Python 3, without which nothing can be read from it."
        raise Refusal(Problem("python_missing", cause, "A run without --check installs it."))
    action.use_proxy(action.settings())
    done = action.shell(f"sh -c {quote(INSTALL)}")
    if done["rc"] != 0:
        cause = f"Python 3 could not be installed: {(done['stderr'] + done['stdout']).strip()[-1500:]}"
        raise Refusal(Problem("python_missing", cause, "Check the host's package sources, or install it by hand."))
