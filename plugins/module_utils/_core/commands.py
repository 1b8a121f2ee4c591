"""Runs commands on a node. For one that may hang on a faulty GPU, see `deadline`."""

import os
import pwd
import re
import signal
import subprocess
from contextlib import suppress
from typing import IO, Any, Mapping, NamedTuple, Sequence

from .report import Problem, Refusal
from .users import become

PLAIN = {"LC_ALL": "C", "LANGUAGE": "C", "DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
NOT_FOUND = 127


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


def execute(
    argv: Sequence[str],
    *,
    cwd: "str | None" = None,
    env: "Mapping[str, str] | None" = None,
    data: "bytes | None" = None,
    user: "pwd.struct_passwd | None" = None,
    groups: bool = True,
    seconds: "float | None" = None,
    stdout: "int | IO[bytes]" = subprocess.PIPE,
    stderr: "int | IO[bytes]" = subprocess.PIPE,
) -> Finished:
    """Run a command, with `data` as its input. Raises OSError if it cannot be started.

    `user` and `groups` are as in `become`. After `seconds`, its process group is killed and TimeoutExpired is raised.
    """
    # The time that Ansible's run_command takes grows with the square of the output, and apt's lists have 56 MB.
    with subprocess.Popen(
        argv,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL if data is None else subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        preexec_fn=(lambda: become(user, groups)) if user else None,
        start_new_session=seconds is not None,
    ) as process:
        try:
            outputs = process.communicate(data, seconds)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    return Finished(process.returncode, *((output or b"").decode(errors="replace") for output in outputs))


def attempt(module: Any, argv: Sequence[str], cwd: "str | None" = None) -> "tuple[int, str]":
    """Execute a system tool in the C locale. Returns its status (127 if not installed), and stdout plus stderr."""
    program = module.get_bin_path(argv[0])
    if program is None:
        return NOT_FOUND, f"{argv[0]} is not installed."
    status, stdout, stderr = execute([program, *argv[1:]], cwd=cwd, env=dict(os.environ, **PLAIN))
    return status, stdout + stderr


def without_credentials(text: str) -> str:
    return re.sub(r"(://)[^/@\s]+@|\?\S+", r"\1", text)


def ending(said: str) -> str:
    return without_credentials(said.strip()[-2000:])


def run(module: Any, argv: Sequence[str], code: str, remedy: str, cwd: "str | None" = None) -> str:
    """Like `attempt`, but a failure raises `Refusal`."""
    status, said = attempt(module, argv, cwd)
    if status != 0:
        raise Refusal(Problem(code, f"{argv[0]} failed: {ending(said)}\n", remedy))
    return said
