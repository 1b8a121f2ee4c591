"""Folders that gpufleet unpacked. Each lists its own files, so that what others add is never taken for ours."""

import os
import shutil
from pathlib import Path
from typing import Iterator

from .files import MARK
from .report import Problem

MANIFEST = ".gpufleet-files"
HOME = "/opt/gpufleet/"
UNPACKING_PAUSE = 5
"""Seconds. No two files of an archive are written further apart."""
NAMED = 10


def contents(tree: str) -> "list[str]":
    """Everything in `tree`, each folder after what it holds."""
    walk = os.walk(tree, topdown=False)
    return [os.path.relpath(os.path.join(at, name), tree) for at, folders, files in walk for name in files + folders]


def write_manifest(tree: str) -> None:
    names = [name for name in contents(tree) if name != MANIFEST]
    Path(tree, MANIFEST).write_bytes(b"\0".join(map(os.fsencode, names)))


def has_manifest(tree: str) -> bool:
    return os.path.isfile(os.path.join(tree, MANIFEST))


def _listed(tree: str) -> "list[str]":
    return [os.fsdecode(name) for name in Path(tree, MANIFEST).read_bytes().split(b"\0")]


def _is_bytecode(name: str) -> bool:
    return "__pycache__" in name.split("/")


def remove(tree: str) -> None:
    """Remove what the manifest lists, and Python's caches of it. A link that replaced a folder is not followed."""
    ours = {*_listed(tree)}
    for name in [*(name for name in contents(tree) if name in ours or _is_bytecode(name)), MANIFEST, ""]:
        path = os.path.normpath(os.path.join(tree, name))
        if os.path.islink(path) or not os.path.isdir(path):
            os.unlink(path)
        elif not os.listdir(path):
            os.rmdir(path)


def fill_in(tree: str, source: str) -> None:
    """Give `tree` whatever only `source` has. Both are on one file system, and `source` stays whole."""
    for folder, folders, files in os.walk(source):
        place = os.path.join(tree, os.path.relpath(folder, source))
        if not os.path.lexists(place):
            os.mkdir(place)
            shutil.chown(place, os.stat(folder).st_uid, os.stat(folder).st_gid)
            shutil.copymode(folder, place)
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        for name in files + links:
            if not os.path.lexists(os.path.join(place, name)):
                os.link(os.path.join(folder, name), os.path.join(place, name), follow_symlinks=False)


def _probably_unpacked(tree: str, files: "list[str]") -> "set[str]":
    """For a tree without a manifest: the files that were written in one go with most of the others."""
    times = sorted((os.lstat(os.path.join(tree, name)).st_ctime, name) for name in files)
    pauses = (at for at in range(len(times) // 2 + 1, len(times)) if times[at][0] - times[at - 1][0] > UNPACKING_PAUSE)
    return {name for _, name in times[: next(pauses, len(times))]}


def _is_managed(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return MARK.encode() in file.read(200)


def left_behind(old: str, new: str) -> Iterator[Problem]:
    """A warning of the files that others added to `old`, if it is ours, and that `new` lacks."""
    if not (has_manifest(old) or old.startswith(HOME)):
        return
    paths = {name: os.path.join(old, name) for name in contents(old) if name != MANIFEST and not _is_bytecode(name)}
    files = [name for name, path in paths.items() if os.path.islink(path) or not os.path.isdir(path)]
    ours = {*_listed(old)} if has_manifest(old) else _probably_unpacked(old, files)
    ours |= {name for name in files if name.startswith(("gpufleet-", ".gpufleet-"))}
    added = (name for name in files if name not in ours and not _is_managed(paths[name]))
    left = sorted(name for name in added if not os.path.lexists(os.path.join(new, name)))
    if left:
        more = f" and {len(left) - NAMED} more" if len(left) > NAMED else ""
        cause = f"These files were added to {old}, which {new} replaces: {', '.join(left[:NAMED])}{more}."
        yield Problem("files_left_behind", cause, f"They stay there, unused. Put those that suit it into {new}.")


def unlisted(tree: str) -> Problem:
    cause = f"{tree} was unpacked without a list of its files, so it stays: some of them may be yours."
    return Problem("tree_kept", cause, "Take out what you added, and delete the folder.")
