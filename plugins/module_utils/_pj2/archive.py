"""Opens a PJ2 archive, whether the publisher's source or a jar of classes, and patches it."""

import json
import os
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Mapping, NamedTuple

from .._core.commands import execute
from .._core.report import Problem, Refusal
from .host import CHECKSUMS, read_json
from .scheduler import RELEASE

UNPACKED_LIMIT_MIB = 1024
VERSION = "edu/rit/pj2/Version"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


class Contents(NamedTuple):
    root: str
    """The folder in the archive that is the class path."""
    source: bool
    version: str


def _unusable(why: str) -> Refusal:
    remedy = "Give the publisher's pj2src_DATE.jar or pj2_DATE.jar as pj2_archive, or a release as pj2_version."
    return Refusal(Problem("archive_unusable", f"The PJ2 archive {why}.", remedy))


def inspect(path: str) -> Contents:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(item.file_size for item in archive.infolist()) > UNPACKED_LIMIT_MIB << 20:
                raise _unusable(f"unpacks to more than {UNPACKED_LIMIT_MIB} MiB")
            for suffix in (".java", ".class"):
                names = [name for name in archive.namelist() if f"/{name}".endswith(f"/{VERSION}{suffix}")]
                name = min((name for name in names if ".." not in name and name[0] != "/"), key=len, default="")
                found = name and RELEASE.search(archive.read(name).decode("latin-1"))
                if found:
                    return Contents(name[: -len(VERSION + suffix)], suffix == ".java", found.group(1))
    except DAMAGE as error:
        raise _unusable(f"cannot be read as a jar: {error}") from error
    raise _unusable(f"has no {VERSION} that names a release, so it is not Parallel Java 2")


def extract(path: str, contents: Contents, folder: Path) -> Path:
    """Unpack the class path alone, and return its folder."""
    try:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(str(folder), [name for name in archive.namelist() if name.startswith(contents.root)])
    except DAMAGE as error:
        raise _unusable(f"cannot be unpacked: {error}") from error
    return folder / contents.root


def remember(location: str, checksum: str) -> None:
    """Record a download's checksum, which every later download of it must match."""
    draft = Path(f"{CHECKSUMS}.draft")
    draft.write_text(json.dumps({**(read_json(CHECKSUMS) or {}), location: checksum}, indent=1))
    os.replace(str(draft), CHECKSUMS)


def _depth(text: str) -> "int | None":
    """How many leading folders a unified diff's paths have above the class path, wherever it was made."""
    paths = [path for path in re.findall(r"^(?:\+\+\+|---) ([^\t\r\n]+)", text, re.MULTILINE) if path != "/dev/null"]
    if not paths or not re.search(r"^@@ ", text, re.MULTILINE):
        return None
    folders = [path.split("/")[:-1] for path in paths if PurePosixPath(path).suffix] or [[]]
    return next((parts.index("edu") for parts in reversed(folders) if "edu" in parts), len(folders[-1]))


def apply_patch(library: Path, patch: Mapping[str, str]) -> None:
    """`patch` has a `name`, and a `text` in which each character stands for one byte."""
    depth = _depth(patch["text"])
    if depth is None:
        cause = "The patch {name} is not a unified diff.".format(**patch)
        raise Refusal(Problem("patch_failed", cause, "Make it with `diff -u` or `git diff`."))
    command = ["patch", f"--strip={depth}", "--batch", "--forward", "--no-backup-if-mismatch", "--reject-file=-"]
    status, output, error = execute(command, cwd=str(library), data=patch["text"].encode("latin-1"))
    if status:
        cause = "The patch {} does not apply to this release:\n{}\n".format(patch["name"], (output + error).strip())
        raise Refusal(Problem("patch_failed", cause, "Make it again, or take it out of pj2_patches."))
