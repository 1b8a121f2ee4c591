"""Runs the host's tools."""

import os
import re
import subprocess
from typing import Any, Sequence

from .report import Problem, Refusal

PLAIN = {"LC_ALL": "C", "LANGUAGE": "C", "DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}


def attempt(module: Any, argv: Sequence[str], cwd: "str | None" = None) -> "tuple[int, str]":
    """A command's status, and all that it said. One that is not installed gives 127, as in a shell."""
    program = module.get_bin_path(argv[0])
    if program is None:
        return 127, f"{argv[0]} is not installed."
    # The time that Ansible's run_command takes grows with the square of the output, and apt's lists have 56 MB.
    done = subprocess.run(
        [program, *argv[1:]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=dict(os.environ, **PLAIN),
        cwd=cwd,
    )
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


def without_credentials(text: str) -> str:
    return re.sub(r"(://)[^/@\s]+@|\?\S+", r"\1", text)


def ending(said: str) -> str:
    return without_credentials(said.strip()[-2000:])


def run(module: Any, argv: Sequence[str], code: str, remedy: str, cwd: "str | None" = None) -> str:
    status, said = attempt(module, argv, cwd)
    if status != 0:
        raise Refusal(Problem(code, f"{argv[0]} failed: {ending(said)}\n", remedy))
    return said
