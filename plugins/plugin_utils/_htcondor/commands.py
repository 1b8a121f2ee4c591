"""What users get: `nodelist`, `jview`, `runjob`, and the example job."""

from __future__ import annotations

from functools import cache
from typing import Any

from ...module_utils._htcondor.proof import RUNJOB
from .._core.layout import ROOT
from .._core.rendering import render

LIBRARY = "/usr/local/lib/gpufleet"
PACKAGE = f"{LIBRARY}/gpufleet_htcondor"
COMMANDS = {
    "/usr/local/bin/nodelist": ("views", "nodelist_main"),
    "/usr/local/bin/jview": ("views", "jview_main"),
    RUNJOB: ("runjob", "main"),
}


def _launcher(module: str, function: str) -> str:
    return render("htcondor", "command.py", library=LIBRARY, module=module, function=function)


@cache
def library() -> list[dict[str, str]]:
    source = ROOT / "plugins/module_utils/_htcondor"
    return [
        {"path": f"{PACKAGE}/{name}.py", "content": (source / f"{name}.py").read_text(encoding="utf-8")}
        for name in ("ads", "views", "runjob")
    ]


def commands() -> dict[str, Any]:
    launchers = [{"path": path, "content": _launcher(*entry), "mode": "0755"} for path, entry in COMMANDS.items()]
    return {"files": library() + launchers}


def example(has_gpus: bool) -> dict[str, str]:
    """The files of ~/example. In a pool without GPUs it asks for none, so that it still runs as it stands."""
    files = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "roles/htcondor/files/example").iterdir()}
    if not has_gpus:
        files["cmd"] = files["cmd"].replace("request_gpus = 1", "request_gpus = 0")
        files["inp.txt"] = files["inp.txt"].replace("GPU_ID", "none")
    return files
