"""A run of `ansible-playbook` that a test watches, times and may kill."""

import re
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple

from gpufleet._processes import end_tree
from support.ansible import started

DEADLINE = 900


class Task(NamedTuple):
    name: str
    start: float


class Watched:
    def __init__(self, process, outcome):
        self.process, self._outcome = process, outcome
        self.tasks, self.lines = [], []
        self.failed_after = {}
        """Host -> how long the first task that failed on it took."""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(line)
            if banner := re.match(r"(?:TASK \[|PLAY (?=RECAP))(.*?)\]? \*", line):
                self.tasks.append(Task(banner[1], time.monotonic()))
            elif failure := re.match(r"fatal: \[([\w-]+)\]", line):
                self.failed_after.setdefault(failure[1], time.monotonic() - self.tasks[-1].start)

    def wait_until(self, condition):
        """False if the run ends first."""
        deadline = time.monotonic() + DEADLINE
        while not condition():
            if self.process.poll() is not None:
                return False
            assert time.monotonic() < deadline, "".join(self.lines)
            time.sleep(0.01)
        return True

    def spent_in_task(self):
        return time.monotonic() - self.tasks[-1].start if self.tasks else 0

    def kill(self):
        if self.process.poll() is None:
            end_tree(self.process.pid)
            self.process.wait()

    def finish(self):
        self.process.wait(DEADLINE)
        self._reader.join(DEADLINE)
        return self._outcome("".join(self.lines))


@contextmanager
def watched(lab, playbook, *arguments, **options):
    environment = {
        "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true",  # Otherwise a task's name comes only with its result.
        "PYTHONUNBUFFERED": "1",
        "ANSIBLE_LOCAL_TEMP": str(lab.folder / "tmp"),
    }
    with started(lab, playbook, *arguments, env=environment, **options) as (process, outcome):
        run = Watched(process, outcome)
        try:
            yield run
        finally:
            run.kill()
