"""Compares directories, files and links with what is wanted, and writes them atomically."""

import grp
import os
import pwd
import re
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable, Mapping, NamedTuple

from .commands import execute
from .masking import file_change, file_diff
from .report import Change, Problem, Refusal

MARK = "Managed by gpufleet: changes made here are undone by its next run."
SELINUX = "/sys/fs/selinux/enforce"
SAVED_SUFFIX = ".before-gpufleet"
OUR_FOLDER = re.compile(
    r"(/etc|/opt|/usr/local/lib)/gpufleet(/.*)?|/var/lib/gpufleet/\w+-packages|/etc/systemd/system/[^/]+\.d"
)


class Step(NamedTuple):
    """One difference, and how to mend it."""

    change: Change
    apply: Callable[[], None]
    diff: "dict[str, str] | None" = None


def _ids(item: Mapping[str, Any]) -> "tuple[int, int] | None":
    """None while the account does not exist, as on a bare host in check mode."""
    try:
        return pwd.getpwnam(item["owner"]).pw_uid, grp.getgrnam(item["group"]).gr_gid
    except KeyError:
        return None


def _access_step(item: Mapping[str, Any]) -> "Step | None":
    found = os.stat(item["path"])
    mode = stat.S_IMODE(found.st_mode)
    if (found.st_uid, found.st_gid) == _ids(item) and mode == int(item["mode"], 8):
        return None
    change = Change(item["path"], f"{found.st_uid}:{found.st_gid} {mode:04o}", "{owner}:{group} {mode}".format(**item))
    return Step(change, lambda: _set_access(item["path"], item))


def _set_access(path: str, item: Mapping[str, Any]) -> None:
    shutil.chown(path, item["owner"], item["group"])
    os.chmod(path, int(item["mode"], 8))


def _label(path: str) -> None:
    """Give a new file the SELinux context that the policy has for its path. It was made under another name."""
    restorecon = shutil.which("restorecon", path="/usr/sbin:/sbin") if os.path.exists(SELINUX) else None
    if restorecon:
        execute([restorecon, path])


def _named_for_us(path: str) -> bool:
    """Nobody else has a file of this name, so whatever it holds is a damaged one of ours.

    Users put XML files of their own beside our configuration, where the programs look for them.
    """
    return "gpufleet" in os.path.basename(path) or (path.startswith("/etc/gpufleet/") and not path.endswith(".xml"))


def _keep_foreign(path: str) -> None:
    """Keep a copy of a file that somebody else put where ours goes."""
    if os.path.lexists(path) and not os.path.lexists(path + SAVED_SUFFIX):
        shutil.copy2(path, path + SAVED_SUFFIX, follow_symlinks=False)


def write(item: Mapping[str, Any], data: bytes) -> None:
    """Replace `item`'s path in one step. The content is never readable by more users than its mode allows."""
    folder = os.path.dirname(item["path"])
    os.makedirs(folder, mode=0o755, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=folder, prefix=".gpufleet-")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(handle)
        _set_access(draft, item)
        os.replace(draft, item["path"])
    except BaseException:
        os.unlink(draft)
        raise
    _label(item["path"])


def directory_step(item: Mapping[str, Any]) -> "Step | None":
    if os.path.isdir(item["path"]):
        return None if item.get("only_create") else _access_step(item)

    def create() -> None:
        os.makedirs(item["path"], exist_ok=True)
        _set_access(item["path"], item)
        _label(item["path"])

    return Step(Change(item["path"], None, "directory"), create)


def file_step(item: Mapping[str, Any]) -> "Step | None":
    path, secret = item["path"], item.get("secret_content") is not None
    text = item["secret_content"] if secret else item["content"]
    wanted = text.encode()
    found = Path(path).read_bytes() if os.path.isfile(path) else None
    if found == wanted:
        return _access_step(item)

    def replace() -> None:
        # A copy in a folder such as config.d would still be read, and a removal would put it back.
        if MARK in text and MARK.encode() not in (found or b"") and not _named_for_us(path):
            _keep_foreign(path)
        write(item, wanted)

    before = None if found is None else found.decode(errors="replace")
    private = secret or (found is not None and not os.stat(path).st_mode & stat.S_IROTH)
    return Step(file_change(path, before, text, private), replace, file_diff(path, before or "", text, private))


def link_step(item: Mapping[str, Any]) -> "Step | None":
    path, target = item["path"], item["target"]
    found = os.readlink(path) if os.path.islink(path) else None
    if found == target:
        return None
    if found is None and os.path.exists(path):
        raise Refusal(Problem("path_taken", f"{path} exists and is not a link.", "Move it away and run again."))

    def switch() -> None:
        os.makedirs(os.path.dirname(path), mode=0o755, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=os.path.dirname(path), prefix=".gpufleet-") as folder:
            os.symlink(target, os.path.join(folder, "link"))
            os.replace(os.path.join(folder, "link"), path)
        _label(path)

    return Step(Change(path, found, target), switch)


def prune(folder: str) -> None:
    """Remove the folders of ours that are now empty, from this one upwards."""
    with suppress(OSError):
        while OUR_FOLDER.fullmatch(folder):
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def removal_step(path: str, surely_ours: bool = False) -> "Step | None":
    """Remove a file or link of ours, and put back the one that it replaced."""
    if not os.path.lexists(path):
        return None

    def remove() -> None:
        if os.path.lexists(path + SAVED_SUFFIX):
            os.replace(path + SAVED_SUFFIX, path)
        else:
            os.unlink(path)
        prune(os.path.dirname(path))

    ours = os.path.islink(path) or (
        os.path.isfile(path) and (surely_ours or _named_for_us(path) or MARK.encode() in Path(path).read_bytes())
    )
    return Step(Change(path, "present", None), remove) if ours else None
