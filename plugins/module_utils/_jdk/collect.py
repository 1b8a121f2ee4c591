"""The JDKs on a host, and the one that gpufleet uses."""

import os
import re
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any

from .._core.trees import has_manifest

LINK = "/opt/gpufleet/jdk"
UNPACKED = re.compile(LINK + r"-\d+-[0-9a-f]{8}")
RECORDS = "/var/lib/gpufleet/jdk-packages"  # A file for each package that gpufleet brought to the host.
PLACES = ("/opt/gpufleet/jdk-*", "/usr/lib/jvm/*", "/usr/java/*")
ALTERNATIVES = ("/var/lib/dpkg/alternatives", "/var/lib/alternatives")


def major_of(home: str) -> "str | None":
    """The major version of the JDK at `home`; None for a bare runtime or anything else."""
    if not all(os.access(os.path.join(home, "bin", tool), os.X_OK) for tool in ("java", "javac")):
        return None
    return _declared_major(home)


def _declared_major(home: str) -> "str | None":
    release = Path(home, "release")
    if release.exists():
        found = re.search(r'^JAVA_VERSION="(?:1\.)?(\d+)', release.read_text(errors="replace"), re.MULTILINE)
    else:  # Many builds of Java 8 have no such file.
        found = re.match(r"(?:java|jdk)-?(?:1\.)?(\d+)", os.path.basename(home))
    return found.group(1) if found else None


def _automatic_defaults() -> "dict[str, str]":
    """The Java commands that would switch to a newer JDK if one were installed, and what they run now."""
    defaults = {}
    for record in (path for folder in ALTERNATIVES for path in Path(folder).glob("*")):
        link = f"/etc/alternatives/{record.name}"
        target = os.readlink(link) if os.path.islink(link) else ""
        is_java = record.name in ("java", "javac") or target.startswith(("/usr/lib/jvm/", "/usr/java/"))
        if is_java and "/bin/" in target and record.read_bytes().startswith(b"auto"):
            defaults[record.name] = target
    return defaults


def _running_from(home: str) -> "list[int]":
    folder = os.path.realpath(home) + "/"
    running = []
    for link in glob("/proc/[0-9]*/exe"):
        with suppress(OSError):  # It has ended, or is a kernel thread.
            running += [int(link.split("/")[2])] if os.readlink(link).startswith(folder) else []
    return running


def collect(module: Any, processes: bool = False) -> "dict[str, Any]":
    # Shortest first: distributions give a short, lasting name to a folder whose own name changes with each patch.
    found = sorted((home for place in PLACES for home in glob(place)), key=lambda home: (len(home), home))
    homes = {home: major for home, major in zip(found, map(major_of, found)) if major and _names_one_jdk(home, major)}
    unpacked = sorted(tree for tree in glob(f"{LINK}-*") if UNPACKED.fullmatch(tree))
    linked = os.readlink(LINK) if os.path.islink(LINK) else None
    return {
        "version": _declared_major(linked) if linked else None,  # One that has lost a file is repaired, not moved.
        "damaged": linked is not None and major_of(linked) is None,
        "archives": [tree for tree in unpacked if has_manifest(tree)],
        "unlisted": [tree for tree in unpacked if not has_manifest(tree) and major_of(tree)],
        "home": linked,
        "homes": homes,
        "processes": {home: _running_from(home) for home in homes} if processes else {},
        "installed": {major: home for home, major in reversed(list(homes.items()))},
        "runtimes": [home for home in found if os.path.exists(os.path.join(home, "bin/java"))],
        "our_packages": sorted(path.name for path in Path(RECORDS).glob("*")),
        "automatic_defaults": _automatic_defaults(),
    }


def _names_one_jdk(home: str, major: str) -> bool:
    """False for a link such as `default-java`, which may lead to another version tomorrow."""
    return major in os.path.basename(home) or not os.path.islink(home)
