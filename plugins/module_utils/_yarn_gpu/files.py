"""Reads one of Hadoop's files, or says why it cannot be read."""

import os
from pathlib import Path

from .._core.report import Problem, Refusal

LARGEST = 16 << 20


def unreadable(path: str, why: str) -> Refusal:
    return Refusal(Problem("hadoop_file", f"{path} {why}.", "Correct it and run again. Nothing was changed."))


def contents(path: str) -> "bytes | None":
    """None for a file that is not there."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path) or os.path.getsize(path) > LARGEST:
        raise unreadable(path, f"is not a file of at most {LARGEST >> 20} MiB")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise unreadable(path, f"cannot be read: {error.strerror}") from error
