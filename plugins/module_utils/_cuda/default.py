"""The link, PATH and library path that make one toolkit the host's default."""

import json
import os
from contextlib import suppress
from shlex import quote
from typing import Any, Iterable

from .._core import files as _files
from .compiler import ROOT_FILE
from .toolkit import text_of

PROFILE = "/etc/profile.d/gpufleet-cuda.sh"
LIBRARIES = "/etc/ld.so.conf.d/000-gpufleet-cuda.conf"
LOADER_CACHE = "/etc/ld.so.cache"
LINKS_BEFORE = "/var/lib/gpufleet/cuda-links.json"  # Each link that we moved, and where it led before.


def files(link: str, home: str) -> "dict[str, str]":
    return {
        PROFILE: (
            f"# {_files.MARK}\n"
            f"export CUDA_HOME={quote(link)}\n"
            'case ":$PATH:" in\n'
            '    *":$CUDA_HOME/bin:"*) ;;\n'
            '    *) export PATH="$CUDA_HOME/bin:$PATH" ;;\n'
            "esac\n"
        ),
        LIBRARIES: f"# {_files.MARK}\n{home}/lib64\n",
    }


def links_before() -> "dict[str, str | None]":
    links: dict[str, str | None] = json.loads(text_of(LINKS_BEFORE) or "{}")
    return links


def loader_is_current() -> bool:
    paths = (LIBRARIES, LOADER_CACHE)
    return all(map(os.path.exists, paths)) and os.path.getmtime(LOADER_CACHE) >= os.path.getmtime(LIBRARIES)


def _apply(module: Any, steps: Iterable["_files.Step | None"]) -> None:
    for step in filter(None, steps):
        step.apply()
    module.run_command([module.get_bin_path("ldconfig", required=True)], check_rc=True)


def switch(module: Any, link: str, home: str) -> None:
    steps = [_files.file_step(dict(ROOT_FILE, path=path, content=text)) for path, text in files(link, home).items()]
    if os.path.realpath(link) != home:
        steps.append(_files.link_step({"path": link, "target": home}))
        before = {link: os.readlink(link) if os.path.islink(link) else None, **links_before()}
        _files.write(dict(ROOT_FILE, path=LINKS_BEFORE), json.dumps(before).encode())
    _apply(module, steps)


def restore(module: Any) -> None:
    """Undo every `switch`."""
    steps = [_files.removal_step(PROFILE), _files.removal_step(LIBRARIES)]
    for link, target in links_before().items():
        if os.path.islink(link):
            steps.append(_files.link_step({"path": link, "target": target}) if target else _files.removal_step(link))
    _apply(module, steps)
    with suppress(FileNotFoundError):
        os.unlink(LINKS_BEFORE)
