"""What the test jobs that end a run share: a deadline, an unprivileged user, and the format of the result."""

import pwd
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from typing import Any, Iterable, Iterator, Mapping, Sequence

from .commands import execute
from .report import Problem, Refusal, result


class Proof:
    """One target's closing job, run as `user` and ended after `seconds` in all."""

    def __init__(self, target: str, user: str, seconds: int) -> None:
        self._target, self._seconds = target, seconds
        self._user = pwd.getpwnam(user)
        self._started = time.monotonic()

    @property
    def seconds_left(self) -> float:
        return self._started + self._seconds - time.monotonic()

    @contextmanager
    def folder(self, parent: "str | None" = None) -> Iterator[str]:
        """A scratch folder that belongs to the user."""
        with tempfile.TemporaryDirectory(prefix="gpufleet-proof-", dir=parent) as folder:
            shutil.chown(folder, self._user.pw_uid, self._user.pw_gid)
            yield folder

    def run(self, command: Sequence[str], folder: str, environment: "Mapping[str, str] | None" = None) -> str:
        """Run a command as the user and return its output. Raises `Refusal` if it fails or the deadline passes."""
        user = self._user
        login = {"HOME": user.pw_dir, "USER": user.pw_name, "LANG": "C.UTF-8", "PATH": "/usr/local/bin:/usr/bin:/bin"}
        env, left = {**login, **(environment or {})}, self.seconds_left
        with tempfile.TemporaryFile() as log:  # A process that the job leaves behind would hold a pipe open.
            try:
                done = execute(command, cwd=folder, env=env, user=user, seconds=left, stdout=log, stderr=log)
                failure = f"exited with status {done.status}." if done.status else None
            except subprocess.TimeoutExpired:
                failure = f"did not end within {self._seconds} s."
            log.seek(0)
            said = log.read().decode(errors="replace")
        if failure:
            raise self.failed(f"{failure} Its last words:\n{said.strip()[-3000:]}\n")
        return said

    def failed(self, why: str) -> Refusal:
        cause = f"The closing job on {self._target} {why}"
        return Refusal(Problem("proof_failed", cause, "The cluster is not fit for work until this job passes."))

    def verdict(
        self, answer: "str | None", passed: Iterable[str], unproved: Iterable[str], warnings: Sequence[Problem] = ()
    ) -> "dict[str, Any]":
        """A module's result. `answer` is None when nothing was idle, so that no job ran."""
        passed, unproved = sorted(passed), sorted(unproved)
        seconds = round(time.monotonic() - self._started, 1)
        busy = Problem(
            "unproved",
            "The closing job on {} left out what is busy: {}.".format(self._target, ", ".join(unproved)),
            "Run again when it is idle.",
        )
        proof = {"target": self._target, "result": answer, "passed": passed, "unproved": unproved, "seconds": seconds}
        empty = Problem("unproved", f"{self._target} lists no node, so no closing job ran.", "Run on its workers too.")
        return result(warnings=[*([busy] if unproved else [] if passed else [empty]), *warnings], proof=proof)
