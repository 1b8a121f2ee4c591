"""The Spark releases that gpufleet has installed, the one in use, its daemons and its users."""

import grp
import os
import pwd
import re
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any, Iterable

from .._core import secret_files
from .._core.drain_marks import mark_of
from .._core.masking import fingerprint
from .._core.report import Refusal
from .._core.systemd import arguments_after, unit_path
from .._core.trees import has_manifest
from . import scheduler

LINK = "/opt/gpufleet/spark"
CONF = "/etc/gpufleet/spark"
ENVIRONMENT_HOOK = "conf/spark-env.sh"  # In each release that gpufleet has put to use.
USER = "spark"
GRANTED = "/var/lib/gpufleet/spark-users"  # The members of the group that gpufleet answers for, below its mark.
TREE = re.compile(LINK + r"-(\d+\.\d+\.\d+)")


def release_in(home: str) -> "dict[str, str] | None":
    for jar in Path(home, "jars").glob("spark-core_*.jar"):
        scala, _, version = jar.stem[len("spark-core_") :].partition("-")
        if all(os.access(os.path.join(home, "bin", name), os.X_OK) for name in ("spark-class", "spark-submit")):
            return {"version": version, "scala": scala}
    return None


def unit_name(kind: str) -> str:
    return f"gpufleet-spark-{kind}.service"


def main_class(kind: str) -> str:
    return f"org.apache.spark.deploy.{kind}.{kind.title()}"


def pages(kind: str) -> "list[dict[str, Any]]":
    """Where the master's or the worker's web page is now, and then where it is after a restart."""
    commands = (dict(zip(words, words[1:])) for words in arguments_after(unit_name(kind), main_class(kind)))
    return [
        {"address": options["--host"], "port": int(options["--webui-port"])}
        for options in commands
        if "--host" in options and options.get("--webui-port", "").isdigit()
    ]


def _owner(folder: str) -> "str | None":
    """None for a folder that is not there, or that is root's and unused, as a new disk is."""
    if not os.path.exists(folder):
        return None
    uid = os.stat(folder).st_uid
    if uid == 0 and os.path.isdir(folder) and set(os.listdir(folder)) <= {"lost+found"}:
        return None
    with suppress(KeyError):
        return pwd.getpwuid(uid).pw_name
    return f"UID {uid}"


def _members() -> "list[str]":
    with suppress(KeyError):
        return sorted(grp.getgrnam(USER).gr_mem)
    return []


def collect(module: Any, limits: "dict[str, Any] | None" = None, scratch: Iterable[str] = ()) -> "dict[str, Any]":
    """`limits` are what the inventory lets this worker offer. They pass through, since peers size executors by them."""
    linked = os.readlink(LINK) if os.path.islink(LINK) else None
    named = TREE.match(linked or "")
    trees = sorted(filter(TREE.match, glob(f"{LINK}-*")))
    return {
        "version": named and named.group(1),  # A release that has lost a file is repaired, not moved.
        "scala": None,
        **((release_in(linked) if linked else None) or {}),
        "home": linked,
        "limits": limits or {},
        "homes": [home for home in trees if release_in(home)],
        "trees": [tree for tree in trees if has_manifest(tree) or os.path.exists(f"{tree}/{ENVIRONMENT_HOOK}")],
        "has_worker": os.path.exists(unit_path(unit_name("worker"))),
        "pages": {kind: pages(kind) for kind in ("master", "worker")},
        "drained": os.path.exists(mark_of("spark")),
        "scratch_owners": {folder: _owner(folder) for folder in scratch},
        "members": _members(),
        "granted": Path(GRANTED).read_text().splitlines()[1:] if os.path.exists(GRANTED) else [],
    }


def master(module: Any) -> "dict[str, Any]":
    """The `workers` that it lists, or None if it does not answer, and a fingerprint of the stored `secret`."""
    secret, workers = secret_files.stored("spark"), None
    for page in pages("master")[:1]:
        with suppress(Refusal):
            workers = scheduler.parse(scheduler.fetch("http://{address}:{port}".format(**page)), {}).nodes
    return {"workers": workers, "secret": secret and fingerprint(module.params["key"], secret)}
