"""Runs on a node. At a chosen point of an install, freezes all that Ansible has started there.

    tripwire.py KIND AMOUNT FILES_IN_THE_TOOLKIT

It prints `armed`, and then `frozen`. Once its input ends, it lets those processes go on, and waits for them.
"""

import os
import signal
import sys
import time
from contextlib import suppress
from glob import glob
from pathlib import Path


def dpkg_lines():
    return Path("/var/log/dpkg.log").read_bytes().count(b"\n")


def entries(pattern):
    return sum(len(os.listdir(folder)) for folder in glob(pattern))


def files_written(total):
    """The CUDA installer unpacks `total` files, and then copies them."""
    copied = entries("/usr/local/cuda-*/padding")
    return total + copied if copied else entries("/usr/local/.gpufleet-cuda-*/*/toolkit/padding")


PROGRESS = {
    "driver": dpkg_lines,
    "packages": dpkg_lines,
    "download": lambda: sum(map(os.path.getsize, glob("/var/lib/downloads/*"))),
    "unpack": lambda: files_written(int(sys.argv[3])),
}


def ansibles_processes():
    """Each one's command line."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"SUDO_USER=" in (process / "environ").read_bytes():
                found[int(process.name)] = (process / "cmdline").read_bytes()
    return found


def send(pid, number):
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def freeze():
    """The stand-in for the kernel may finish: a real one does not lose its PCI bus when it is interrupted."""
    frozen = set()
    while running := {pid: command for pid, command in ansibles_processes().items() if pid not in frozen}:
        for pid, command in running.items():
            if b"/usr/local/sbin/" not in command and b"standin-machine" not in command:
                send(pid, signal.SIGSTOP)
                frozen.add(pid)
    return frozen


def wait_for(kind, amount):
    if kind == "task":
        input()
        return
    while True:
        with suppress(FileNotFoundError):
            if PROGRESS[kind]() >= amount:
                return
        time.sleep(0.005)


if __name__ == "__main__":
    print("armed", flush=True)
    wait_for(sys.argv[1], int(sys.argv[2]))
    orphans = freeze()
    print("frozen", flush=True)
    sys.stdin.read()
    for orphan in orphans:
        send(orphan, signal.SIGCONT)
    while orphans & set(ansibles_processes()):
        time.sleep(0.1)
