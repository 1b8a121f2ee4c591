"""The HTCondor package, its users' example folders, and whether jobs run here."""

import os
import pwd
import re
from contextlib import suppress
from typing import Any, Iterable
from urllib.parse import unquote

from .._core.drain_marks import mark_of
from .._core.masking import fingerprint
from .._core.processes import running
from .._core.report import Refusal, in_check_mode
from .._cuda.toolkit import text_of
from .._cuda_workspace.workspace import is_seeded
from . import scheduler
from .tokens import tokens

PACKAGE = "condor"
EXAMPLE, LAST_FILE = "example", "cmd"
WORK = ("condor_starter", "condor_shadow")  # A job has one of each: where it runs, and where it was submitted.
VENDOR_KEY = "/etc/apt/keyrings/gpufleet-htcondor.asc"
ANY_TIME = "/etc/condor/config.d/60-gpufleet.conf"
MEMBER = re.compile(r"^# (\S+)\nALLOW_READ = \$\(ALLOW_READ\) ([\d.]+)/31$", re.MULTILINE)


def _version(module: Any) -> "str | None":
    if module.get_bin_path("dpkg-query"):
        query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${source:Upstream-Version}", PACKAGE]
    else:
        query = ["rpm", "--query", "--queryformat=installed %{VERSION}", PACKAGE]
    status, _, version = module.run_command(query, expand_user_and_vars=False)[1].partition(" ")
    return str(version).partition("+")[0] if status == "installed" else None


def _lacks_a_program(module: Any) -> bool:
    query = ["dpkg-query", "--listfiles"] if module.get_bin_path("dpkg-query") else ["rpm", "--query", "--list"]
    paths = module.run_command([*query, PACKAGE])[1].splitlines()
    return not all(os.path.lexists(path) for path in paths if re.match(r"/usr/(s?bin|libexec)/", path))


def collect(module: Any, examples: Iterable[str]) -> "dict[str, Any]":
    seeded = []
    for name in examples:
        with suppress(KeyError):
            seeded += [name] if is_seeded(name, os.path.join(pwd.getpwnam(name).pw_dir, EXAMPLE), LAST_FILE) else []
    version = _version(module)
    return {
        "version": version,
        "damaged": bool(version) and _lacks_a_program(module),
        "members": {unquote(host): address for host, address in MEMBER.findall(text_of(ANY_TIME))},
        "busy": running(WORK),
        "drained": os.path.exists(mark_of("htcondor")),
        "seeded": seeded,
        "uids": sorted({entry.pw_uid for entry in pwd.getpwall()}),
    }


def manager(module: Any) -> "dict[str, Any]":
    """The `machines` that it lists, and fingerprints of its `tokens`. Each is None if it is not to be had."""
    found, incomplete = tokens(in_check_mode(module))
    hidden = {kind: fingerprint(module.params["key"], token.strip()) + "\n" for kind, token in found.items()}
    machines = None
    with suppress(Refusal):
        machines = None if incomplete else scheduler.read().nodes
    return {"machines": machines, "tokens": None if incomplete else hidden}
