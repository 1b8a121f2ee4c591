"""Child processes that cannot hang their caller.

A process that touches a sick GPU may sleep in the kernel, where even SIGKILL does not reach it. So a child here
shares no stream with its caller, and one that misses its deadline is killed and left behind, never waited for.
"""

import json
import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from typing import Any, Callable

from .commands import Finished
from .waiting import wait_until

OUTPUT_LIMIT_MIB = 16


class Late(Exception):
    """The child missed its deadline."""


class Oversized(Exception):
    """The child wrote more than OUTPUT_LIMIT_MIB."""


class Crashed(Exception):
    """The child ended without an answer."""


def run(argv: "list[str]", seconds: float) -> Finished:
    """Run a command in the C locale."""
    deadline = time.monotonic() + seconds
    child = subprocess.Popen(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=dict(os.environ, LC_ALL="C"),
        start_new_session=True,
    )
    assert child.stdout and child.stderr
    with child.stdout, child.stderr:
        stdout, stderr = _drain(child.pid, [child.stdout.fileno(), child.stderr.fileno()], deadline)
    try:
        return Finished(child.wait(max(0.0, deadline - time.monotonic())), stdout, stderr)
    except subprocess.TimeoutExpired:
        _abandon(child.pid)
        raise Late from None


def call(function: Callable[[], Any], seconds: float) -> Any:
    """Call `function` in a forked copy of this process, and return its result, which travels as JSON."""
    deadline = time.monotonic() + seconds
    reader, writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            _detach(keep=writer)
            with open(writer, "w") as stream:
                json.dump(function(), stream)
        finally:
            os._exit(0)
    os.close(writer)
    try:
        (answer,) = _drain(pid, [reader], deadline)
    finally:
        os.close(reader)
    _reap(pid, deadline)
    if not answer:
        raise Crashed
    return json.loads(answer)


def _detach(keep: int) -> None:
    os.setsid()
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    for stream in map(int, os.listdir("/proc/self/fd")):
        if stream > 2 and stream != keep:
            with suppress(OSError):
                os.close(stream)


def _drain(pid: int, pipes: "list[int]", deadline: float) -> "list[str]":
    received = {pipe: bytearray() for pipe in pipes}
    waiting = list(pipes)
    while waiting:
        left = deadline - time.monotonic()
        if left <= 0:
            _abandon(pid)
            raise Late
        for pipe in select.select(waiting, [], [], left)[0]:
            chunk = os.read(pipe, 1 << 16)
            received[pipe] += chunk
            if not chunk:
                waiting.remove(pipe)
            elif len(received[pipe]) > OUTPUT_LIMIT_MIB << 20:
                _abandon(pid)
                raise Oversized
    return [received[pipe].decode(errors="replace") for pipe in pipes]


def _reap(pid: int, deadline: float) -> None:
    if not wait_until(lambda: os.waitpid(pid, os.WNOHANG)[0], deadline - time.monotonic(), 0.005):
        _abandon(pid)
        raise Late


def _abandon(pid: int) -> None:
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
