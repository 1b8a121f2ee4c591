"""Unpacks an archive atomically, so that the target folder is either complete or absent."""

import os
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any, Mapping

from . import trees
from .commands import execute
from .download import no_space
from .report import Problem, Refusal


def _unusable(name: str, why: str) -> Refusal:
    return Refusal(Problem("archive_unusable", f"{name} {why}.", "Check that it is the archive that you meant."))


def _extract(module: Any, archive: str, folder: str) -> None:
    with open(archive, "rb") as stream:
        is_zip = stream.read(2) == b"PK"  # is_zipfile() also says yes to a tar file that ends with a jar.
    if is_zip:
        try:
            shutil.unpack_archive(archive, folder, "zip")
        except (zipfile.BadZipFile, shutil.ReadError) as error:
            raise _unusable(module.params["name"], f"cannot be unpacked: {error}") from error
        return
    options = ["--extract", "--no-same-owner", "--no-same-permissions", "--file", archive, "--directory", folder]
    status, _, said = execute([module.get_bin_path("tar", True), *options], env=dict(os.environ, LC_ALL="C"))
    if "No space left" in said or "Wrote only" in said:
        raise no_space(folder)
    if status != 0:
        raise _unusable(module.params["name"], f"cannot be unpacked: {said.strip()[-500:]}")


def _arrange(name: str, top: str, layout: Mapping[str, str], tree: str) -> None:
    for wanted, source in layout.items():
        if not os.path.exists(os.path.join(top, source)):
            raise _unusable(name, f"has no {source}")
        os.makedirs(os.path.dirname(os.path.join(tree, wanted)), exist_ok=True)
        os.rename(os.path.join(top, source), os.path.join(tree, wanted))


def _verify(module: Any, tree: str, spec: Mapping[str, Any]) -> None:
    name = module.params["name"]
    for path in spec["requires"]:
        if not any(Path(tree).glob(path)):
            raise _unusable(name, f"has no {path}")
    if spec["test"]:
        command = [os.path.join(tree, spec["test"][0]), *spec["test"][1:]]
        try:
            status, output, said = execute(command)
        except OSError as error:
            status, output, said = 1, "", str(error)
        if status != 0 or not re.search(spec["expect"], output + said):
            raise _unusable(
                name, "fails its test: `{}` said {!r}".format(" ".join(spec["test"]), (output + said)[-500:])
            )


def unpack(module: Any, archive: str, spec: Mapping[str, Any]) -> None:
    """Unpack beside `spec["into"]`, verify, and rename. A single top folder in the archive is dropped."""
    into = spec["into"]
    staging = os.path.join(os.path.dirname(into), f".{os.path.basename(into)}.staging")
    raw, tree = os.path.join(staging, "raw"), os.path.join(staging, "tree")
    shutil.rmtree(staging, ignore_errors=True)  # Left by a run that was killed.
    os.makedirs(raw)
    try:
        _extract(module, archive, raw)
        entries = [os.path.join(raw, entry) for entry in os.listdir(raw)]
        top = entries[0] if len(entries) == 1 and os.path.isdir(entries[0]) else raw
        if spec["layout"]:
            _arrange(module.params["name"], top, spec["layout"], tree)
        else:
            os.rename(top, tree)
        os.chmod(tree, 0o755)
        _verify(module, tree, spec)
        trees.write_manifest(tree)
        trees.fill_in(tree, into)  # What others put into the tree that is being replaced, such as their own jars.
        os.sync()  # After a power cut, files that never reached the disk must not count as installed.
        if os.path.lexists(into):
            os.rename(into, os.path.join(staging, "replaced"))
        os.rename(tree, into)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
