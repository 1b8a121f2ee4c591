"""The command `runjob PROGRAM INPUT OUTPUT [ARGUMENT...]`, which is `PROGRAM ARGUMENT... < INPUT >> OUTPUT`.

The program reads a copy of INPUT in which each word GPU_ID has become the job's GPU ids.
"""

import os
import re
import sys
import tempfile
from typing import Mapping

KEYWORD = re.compile(rb"\bGPU_ID\b")


def gpu_ids(environment: Mapping[str, str]) -> bytes:
    """HTCondor hides all other GPUs from a job, so CUDA numbers its own from 0, whichever they are on the machine."""
    assigned = [name for name in environment.get("_CONDOR_AssignedGPUs", "").split(",") if name.strip()]
    return " ".join(map(str, range(len(assigned)))).encode()


def _start(program: str, source: str, target: str, *arguments: str) -> None:
    ids = gpu_ids(os.environ)
    with open(source, "rb") as original, tempfile.TemporaryFile() as copy:
        for line in original:
            if not ids and KEYWORD.search(line):
                sys.exit(f"runjob: {source} asks for GPU_ID, but this job has no GPU. Set request_gpus in its cmd.")
            copy.write(KEYWORD.sub(ids, line))
        copy.seek(0)
        os.dup2(copy.fileno(), 0)
    if os.path.exists(target) and os.path.samefile(source, target):
        sys.exit(f"runjob: {source} is both the input and the output.")
    os.dup2(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666), 1)
    local = os.path.join(".", program)
    os.execvp(local if os.path.isfile(local) else program, [program, *arguments])


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit("usage: runjob PROGRAM INPUT OUTPUT [ARGUMENT...]")
    try:
        _start(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"runjob: {error.filename or sys.argv[1]}: {error.strerror}")
