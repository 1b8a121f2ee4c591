"""Sets up the process that ansible-runner starts, then runs `ansible-playbook` in it."""

from __future__ import annotations

import ctypes
import json
import os
import shutil
import signal
import sys
import sysconfig
from pathlib import Path
from types import FrameType

from . import wire

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    path = Path(sys.argv[1])
    launch = json.loads(path.read_text(encoding="utf-8"))
    path.unlink()
    wire.marker = os.environ["GPUFLEET_DRIVER_MARKER"] = launch["marker"]
    _supervise_descendants(path.parent)
    wire.send("process", pid=os.getpid())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    from . import settings

    names_inventory = settings.export(path.parent)
    if not launch["sources"] and not names_inventory and launch["fallback"]:
        launch["sources"] = [launch["fallback"]]

    # Ansible reads its configuration on import, so this must follow `settings.export`.
    from .playbook import Playbook

    # Ansible has ssh run `argv[0]` to ask for a password.
    scripts = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    program = shutil.which("ansible-playbook", path=scripts) or "ansible-playbook"
    sys.argv = [program, *(f"--inventory={source}" for source in launch["sources"]), *launch["arguments"]]
    Playbook.launch = launch
    Playbook.cli_executor(sys.argv)


def _supervise_descendants(folder: Path) -> None:
    """Become the subreaper of daemons such as SSH masters, so a cancel finds them. Kill all if the driver dies."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    leader = os.getpid()

    def on_hangup(number: int, frame: FrameType | None) -> None:
        if os.getpid() == leader:
            from .._processes import end_tree

            end_tree(leader)
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(128 + number)

    signal.signal(signal.SIGHUP, on_hangup)
