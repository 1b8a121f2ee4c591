"""Runs one playbook through ansible-runner.

Runner gets a thread of its own and hands messages over through a bounded queue. So the caller's callback runs in the
caller's thread, a slow callback slows the run instead of filling memory, and a stuck one does not delay a cancel.
"""

from __future__ import annotations

import json
import os
import queue
import re
import secrets
import shlex
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from ansible_runner import Runner, RunnerConfig

from . import _processes, _secrets, _workspace
from ._tally import Tally
from ._workspace import Request
from .errors import Cancelled, InventoryError, TimedOut, UsageError
from .events import Event, Finished
from .results import Problem, Result

_POLL_SECONDS = 0.05
"""Seconds between checks for a cancel or a timeout."""

_ANSWERS = {
    # Before ansible-core 2.19, ssh asks its questions on runner's terminal, where nobody would ever answer.
    r"\(yes/no[^)\n]*\)\? \Z": "no",
    r"(?i)(passphrase|password)[^\n]*: \Z": "",
    # pexpect keeps all output until something matches, so match the end of any line and answer nothing.
    r"(?s).*\n": None,
}
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def run(
    request: Request,
    on_event: Callable[[Event], object],
    cancelled: Callable[[], bool],
    timeout: float | None,
    log_dir: Path | None,
) -> Result:
    began = time.monotonic()
    tally = Tally()
    with ExitStack() as stack:
        log = stack.enter_context(_open_log(log_dir, request.command)) if log_dir else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gpufleet-", ignore_cleanup_errors=True)))
        process = _Process(folder, request, log, cancelled, None if timeout is None else began + timeout)
        stack.callback(_processes.end_ssh_masters, folder / "ssh")
        thread = stack.enter_context(ThreadPoolExecutor(1, thread_name_prefix="gpufleet"))
        stack.callback(process.abandoned.set)
        exit_status = thread.submit(process.run)
        for message in process.messages():
            if event := tally.take(message):
                on_event(event)
        status = exit_status.result()

    seconds = round(time.monotonic() - began, 2)
    result = tally.result(
        Result(request.command, request.dry_run, seconds=seconds, log=Path(log.name) if log else None)
    )
    if process.interruption:
        process.interruption.result = replace(result, problems=process.interruption.problems)
        raise process.interruption
    if tally.refusal:
        raise tally.refusal
    explained = not result.ok or any(host.reboot_pending for host in result.hosts.values())
    if not tally.complete or (status != 0 and not explained):
        how = "was killed" if status is None else f"stopped with exit status {status}"
        cause = "\n".join([f"Ansible {how}.", *process.last_lines])
        result = replace(result, problems=(Problem("ansible_failed", cause),))
    elif not result.hosts:
        cause = "None of the selected hosts is in a group that this command works on."
        raise InventoryError(Problem("inventory_no_hosts", cause, "Check the inventory's groups, and the limit."))
    on_event(Finished(result))
    return result


def _open_log(folder: Path, command: str) -> TextIO:
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{command}-{secrets.token_hex(2)}.log"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        cause = f"No log can be written in {folder}: {error.strerror}."
        raise UsageError(Problem("log_unwritable", cause, "Choose another folder for logs.")) from error
    return path.open("w", encoding="utf-8", buffering=1)


class _Process:
    """Runs Ansible's process on a worker thread, and queues its messages."""

    def __init__(
        self, folder: Path, request: Request, log: TextIO | None, cancelled: Callable[[], bool], deadline: float | None
    ) -> None:
        self.abandoned = threading.Event()
        """Set once the caller reads no more."""
        self.interruption: Cancelled | None = None
        self.last_lines: deque[str] = deque(maxlen=15)
        """What Ansible printed after its last message."""
        self._log, self._cancelled, self._deadline = log, cancelled, deadline
        self._marker = f"gpufleet:{secrets.token_hex(8)}:"
        self._mask = _secrets.Mask(
            [*filter(None, request.passwords.values()), *_secrets.find([request.variables, request.inventory])]
        )
        self._queue: queue.Queue[dict[str, Any] | None] = queue.Queue(maxsize=1000)
        self._done = threading.Event()
        self._pid: int | None = None
        self._killed = False

        program, *arguments = _workspace.prepare(folder, request, self._marker)
        config = RunnerConfig(str(folder), binary=program, cmdline=shlex.join(arguments), passwords=dict(_ANSWERS))
        config.prepare()
        # Runner's own environment turns off host key checking and replaces the user's callbacks and fact cache.
        config.env, config.cwd = dict(os.environ), os.getcwd()
        config.pexpect_timeout = _POLL_SECONDS
        config.suppress_output_file = config.suppress_ansible_output = True
        self._runner = Runner(
            config, cancel_callback=self._should_stop, event_handler=self._on_line, status_handler=self._on_status
        )

    def run(self) -> int | None:
        try:
            status: int | None = self._runner.run()[1]
        except BaseException:
            self._kill()
            raise
        finally:
            self._done.set()
            with suppress(queue.Full):
                self._queue.put_nowait(None)
        return status

    def messages(self) -> Iterator[dict[str, Any]]:
        while not self.interruption and not (self._done.is_set() and self._queue.empty()):
            if message := self._queue.get():
                yield message

    def _on_status(self, status: dict[str, Any], runner_config: RunnerConfig) -> None:
        if status["status"] == "running":
            # Runner has just saved the whole environment, cloud keys included.
            Path(runner_config.artifact_dir, "command").unlink()

    def _on_line(self, event: dict[str, Any]) -> bool:
        """Each line of output is an event to runner. Returning false keeps it from saving that to a file."""
        if "stdout" not in event:
            return False
        text, marker, payload = event["stdout"].partition(self._marker)
        if text or not marker:
            self._on_text(self._mask.text(_COLOUR.sub("", text)))
        # A message is cut short only if Ansible is killed while writing it.
        with suppress(json.JSONDecodeError):
            if marker:
                self._on_message(json.loads(payload))
        return False

    def _on_text(self, line: str) -> None:
        if self._log:
            self._log.write(f"{line}\n")
        if line.strip():
            self.last_lines.append(line[:500])

    def _on_message(self, message: dict[str, Any]) -> None:
        if message["kind"] == "process":
            self._pid = message["pid"]
            return
        if message["kind"] == "secrets":
            self._mask.add(message["values"])
            return
        self.last_lines.clear()
        message = self._mask.data(message)
        while not self._should_stop():
            with suppress(queue.Full):
                self._queue.put(message, timeout=_POLL_SECONDS)
                return

    def _should_stop(self) -> bool:
        if not self.interruption:
            remedy = "Run the command again to go on from where it stopped."
            if self.abandoned.is_set() or self._cancelled():
                self.interruption = Cancelled(Problem("cancelled", "The run was cancelled.", remedy))
            elif self._deadline is not None and time.monotonic() > self._deadline:
                self.interruption = TimedOut(Problem("timed_out", "The run took longer than its timeout.", remedy))
        if self.interruption:
            self._kill()
        return self.interruption is not None

    def _kill(self) -> None:
        # Ansible reports its pid before it starts any child. Until then, runner's own kill is enough.
        if self._pid and not self._killed:
            self._killed = True
            _processes.end_tree(self._pid)
