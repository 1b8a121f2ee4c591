"""Users' CUDA workspaces, and the GPU architectures that they build for."""

import os
import pwd
from typing import Any, Iterable

from .._cuda.toolkit import text_of
from .workspace import ARCHITECTURES, is_seeded


def _workspace(name: str, path: str) -> "dict[str, Any] | None":
    try:
        home = pwd.getpwnam(name).pw_dir
    except KeyError:
        return None
    folder = os.path.join(home, path.replace("{user}", name))
    return {"folder": folder, "seeded": is_seeded(name, folder)}


def collect(module: Any, users: Iterable[str], path: str) -> "dict[str, Any]":
    """`users` has None for an account that does not exist."""
    return {"users": {name: _workspace(name, path) for name in users}, "architectures": text_of(ARCHITECTURES)}
