"""Runs apt's downloads under a time limit. By itself, apt waits minutes for each file of a silent server."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Sequence

from ..commands import PLAIN, ending, execute

STALL_SECONDS = 120  # Longer than apt waits for one request, so that a slow proxy gets a second chance.


def _folders(argv: Sequence[str]) -> "list[Path]":
    """Where the command keeps indexes and archives."""
    options = [argument for argument in argv if argument.startswith("-oDir::")]
    query = ["apt-config", *options, "shell", "A", "Dir::State::Lists/d", "B", "Dir::Cache::Archives/d"]
    return [Path(line.partition("=")[2]) for line in shlex.split(execute(query).stdout)]


def _arrived(folders: Sequence[Path]) -> "set[tuple[Path, int]]":
    """Signs of progress: how large each partial file is, and when a whole one was last moved into place."""
    signs = set()
    for folder in folders:
        with suppress(FileNotFoundError):
            signs.add((folder, folder.stat().st_mtime_ns))
            signs.update((path, path.stat().st_size) for path in folder.glob("partial/*"))
    return {sign for sign in signs if sign[1]}


def _ends(apt: "subprocess.Popen[bytes]", folders: Sequence[Path], seconds: float) -> bool:
    """Wait for apt to exit. False once nothing has been downloaded for `seconds`."""
    before, deadline = _arrived(folders), time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            apt.wait(1)
            return True
        now = _arrived(folders)
        if now - before:
            deadline = time.monotonic() + seconds
        before = now
    return False


def fetch(argv: Sequence[str], seconds: float = STALL_SECONDS) -> "tuple[int, str]":
    """The status and the output of an `apt-get` that only downloads, and so can be ended at any moment."""
    environment = dict(os.environ, **PLAIN)
    with tempfile.TemporaryFile() as output:
        apt = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment, start_new_session=True
        )
        ended = _ends(apt, _folders(argv), seconds)
        if not ended:
            os.killpg(apt.pid, signal.SIGKILL)
        status = apt.wait()
        output.seek(0)
        said = output.read().decode(errors="replace")
    return status, said if ended else f"{said}\nE: Failed to fetch: the package source sent nothing for {seconds} s."


def refresh(argv: Sequence[str]) -> str:
    """Run an `apt-get update`, and return its errors. One broken source fails it, though others may be enough."""
    return ending("\n".join(re.findall(r"^(?:E: |W: (?:Failed|GPG)).*", fetch(argv)[1], re.M)))
