"""Runs Hadoop's and Kerberos' commands as the user whose ticket they need."""

import os
import pwd
import subprocess
from typing import Sequence

from .._core.commands import NOT_FOUND, execute
from .._core.report import Problem, Refusal

SECONDS = 120


def login_user() -> str:
    """The user that Ansible logged in as, before it became root."""
    return (os.geteuid() == 0 and os.environ.get("SUDO_USER")) or pwd.getpwuid(os.geteuid()).pw_name


def run_as(user: str, command: Sequence[str]) -> "tuple[int, str]":
    """The exit status and stdout. After a failure, stderr comes before stdout."""
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        raise Refusal(Problem("unknown_user", f"This host has no user {user}.", "Name one that exists.")) from None

    variables = dict(os.environ, HOME=account.pw_dir, USER=user, LOGNAME=user)
    try:
        status, stdout, stderr = execute(command, cwd="/", env=variables, user=account, seconds=SECONDS)
    except FileNotFoundError:
        return NOT_FOUND, f"{command[0]} is not installed."
    except (OSError, subprocess.SubprocessError) as error:
        return 1, f"{command[0]} could not be run as {user}: {error}"
    return status, stderr + stdout if status else stdout


def require_ticket(user: str) -> None:
    status, said = run_as(user, ["klist", "-s"])
    if status:
        cause = f"The cluster uses Kerberos, and {user} has no valid ticket on this host. {said}".strip()
        raise Refusal(Problem("no_kerberos_ticket", cause, f"Run `kinit` there as {user}, then run again."))
