"""A user's workspace. It is read and written as that user, so links in it and squashed NFS homes are safe."""

import os
import pwd
import tempfile
from contextlib import suppress
from typing import Any, Callable, Mapping

from .._core import deadline
from .._core.report import Problem, Refusal
from .._core.users import become

ARCHITECTURES = "/etc/gpufleet/cuda-archs.mk"
LAST_FILE = "Makefile"  # With it, a workspace is its user's: what they delete does not come back.
SECONDS = 60


def _as_user(name: str, folder: str, work: Callable[[], Any]) -> Any:
    def attempt() -> "dict[str, Any]":
        try:
            become(pwd.getpwnam(name))
            return {"value": work()}
        except KeyError:
            return {"error": "there is no such account"}
        except OSError as error:
            return {"error": str(error)}

    try:
        answer = deadline.call(attempt, SECONDS)
    except deadline.Late:
        answer = {"error": f"its file system did not answer within {SECONDS} s"}
    if "error" in answer:
        cause = f"{name} cannot use the folder {folder}: {answer['error']}."
        remedy = "Check that the account exists and may write there, or change where the folder goes."
        raise Refusal(Problem("workspace_unwritable", cause, remedy))
    return answer["value"]


def is_seeded(name: str, folder: str, last: str = LAST_FILE) -> bool:
    return bool(_as_user(name, folder, lambda: os.path.lexists(os.path.join(folder, last))))


def _add(path: str, text: str) -> None:
    """The file appears whole, and only if nothing has its name."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with tempfile.NamedTemporaryFile("wb", dir=os.path.dirname(path), prefix=".gpufleet-") as draft:
        draft.write(text.encode())
        draft.flush()
        os.chmod(draft.name, 0o755 if text.startswith("#!") else 0o644)
        with suppress(FileExistsError):
            os.link(draft.name, path)


def seed(name: str, folder: str, files: Mapping[str, str], last: str = LAST_FILE) -> None:
    def write() -> None:
        os.umask(0o022)
        for path in sorted(files, key=lambda path: path == last):
            _add(os.path.join(folder, path), files[path])

    _as_user(name, folder, write)
