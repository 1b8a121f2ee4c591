import os
import subprocess
import sys
from contextlib import suppress

import psutil
from support.tools import BIN
from support.waiting import eventually

LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
PATIENCE = 60
"""Seconds to wait for what takes a moment on an idle machine. The benchmark measures how long it really takes."""


def local(*names, group="gpu", **variables):
    """An inventory of hosts that are all this machine."""
    return {group: {"hosts": {name: {} for name in names or ["a"]}, "vars": {**LOCAL, **variables}}}


def gpufleet(*arguments, program=BIN / "gpufleet", **options):
    options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options)


def wait_until(condition):
    """Not for so long that an idle SSH master would end by itself."""
    return eventually(condition, PATIENCE)


def running(processes):
    """Those that have not ended."""
    left = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                left.append(process)
    return left


class Sleeper:
    """A task that starts a daemon and then hangs, so that a test can catch a run in the middle."""

    def __init__(self, folder):
        self._file = folder / "sleepers"
        script = (
            f"(sleep 600 >/dev/null 2>&1 & echo $! >daemon); echo $$ $(cat daemon) >new; mv new {self._file}; sleep 600"
        )
        self.task = {"name": "Hang", "shell": {"cmd": script, "chdir": str(folder)}}

    def wait(self, parent=None):
        """Once it hangs, every process of the run."""
        wait_until(self._file.exists)
        own = [psutil.Process(int(pid)) for pid in self._file.read_text().split()]
        top = parent or os.getpid()
        lineage = [own[0], *own[0].parents()]
        ansible = next(process for process in lineage if process.ppid() == top)
        return [*own, ansible, *ansible.children(recursive=True)]
