"""Installs a toolkit from NVIDIA's runfile, and removes it again.

As root, the installer moves /usr/local/cuda and the library path before anything is proved, and it could install its
driver. So it runs as `bin`, an account that every Linux has and that neither owns nor runs anything.
"""

import fcntl
import os
import pwd
import shutil
import stat
import subprocess
from contextlib import contextmanager, suppress
from glob import glob
from pathlib import Path
from typing import Any, Iterator, Mapping

from .._core import trees
from .._core.commands import execute
from .._core.report import Problem, Refusal
from .compiler import SYSTEM_PATH, prove, use_compiler
from .toolkit import RELEASE, UNFINISHED, describe, missing, series, text_of

ACCOUNT = "bin"
LOCK = ".gpufleet-cuda.lock"
LOG = "/var/log/gpufleet-cuda.log"
INSTALLER_LOG = "/tmp/cuda-installer.log"
PERL_INSTALLER_LOGS = "/tmp/cuda_install_*.log"
GROWTH = 2  # Unpacked, and again installed, a toolkit takes up to this many times the size of its runfile.


def check_space(size: int, *folders: str) -> None:
    """Each folder takes one unpacked copy. The installer would report a full disk as a damaged file."""
    for folder in folders:
        sharing = [other for other in folders if os.stat(other).st_dev == os.stat(folder).st_dev]
        needed, free = GROWTH * size * len(sharing), shutil.disk_usage(folder).free
        if free < needed:
            cause = f"The CUDA runfile is intact, but installing it takes {needed >> 20} MiB in {folder}, "
            remedy = "Free some space there, or set cuda_prefix or cuda_tmpdir. The download is kept."
            raise Refusal(Problem("disk_full", f"{cause}which has {free >> 20} MiB free.", remedy))


def _as_account(argv: "list[str]", scratch: str) -> "tuple[int, str]":
    account = pwd.getpwnam(ACCOUNT)
    # Nothing is inherited: DISPLAY opens a window, SUDO_USER makes it chown, and a locale crashes 10.1.
    environment = {"PATH": SYSTEM_PATH, "LANG": "C", "HOME": scratch, "TMPDIR": scratch, "PERL5LIB": scratch}
    done = execute(argv, cwd=scratch, env=environment, user=account, groups=False, stderr=subprocess.STDOUT)
    return done.status, done.stdout


def _take_logs() -> str:
    """The installer ignores TMPDIR for its log."""
    text = ""
    for path in [*glob(INSTALLER_LOG), *glob(PERL_INSTALLER_LOGS)]:
        if os.lstat(path).st_uid == pwd.getpwnam(ACCOUNT).pw_uid:
            text += text_of(path)
            os.unlink(path)
    return text


def _run_installer(runfile: str, version: str, home: str, scratch: str) -> None:
    for path in (runfile, home, scratch):
        if _as_account(["test", "-r", path], scratch)[0] != 0:
            cause = f"The CUDA installer runs as the account {ACCOUNT}, which cannot reach {path}."
            raise Refusal(Problem("cuda_unreachable_path", cause, "Let everybody enter the folders above it."))
    with suppress(FileNotFoundError):
        os.unlink(INSTALLER_LOG)  # The installer crashes on one that it cannot write.
    if series(version) < (9, 0):  # Perl 5.26 stopped looking in the current folder for the installer's module.
        _as_account(["sh", runfile, "--tar", "mxvf", "./InstallUtils.pm"], scratch)
    place = "--toolkitpath" if series(version) < (10, 1) else "--installpath"
    # Its own check looks at the host's default gcc, which need not be the one that nvcc will use.
    flags = ["--silent", "--toolkit", "--override", f"{place}={home}", f"--tmpdir={scratch}"]
    status, output = _as_account(["sh", runfile, *flags], scratch)
    said = (output + _take_logs()).strip()
    Path(LOG).write_text(said + "\n", encoding="utf-8")
    if status != 0 or missing(home) or "Installation Failed" in said:  # The Perl installer may fail with status 0.
        cause = f"The CUDA {version} installer failed (status {status}), though its checksum is right: {said[-1500:]}"
        raise Refusal(Problem("cuda_installer_failed", cause, f"Its whole output is in {LOG}. The download is kept."))


def _give_to_root(home: str) -> None:
    for path in (os.path.join(home, name) for name in [*trees.contents(home), ""]):
        os.lchown(path, 0, 0)
        if not os.path.islink(path):
            os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) & 0o755)


def _fill(module: Any, asked: Mapping[str, Any], tmpdir: str) -> None:
    home, version = asked["home"], asked["version"]
    scratch = os.path.join(tmpdir, f".gpufleet-cuda-{version}")
    shutil.rmtree(scratch, ignore_errors=True)  # Left by a run that was killed.
    check_space(os.path.getsize(asked["runfile"]), os.path.dirname(home), tmpdir)
    os.mkdir(scratch, 0o700)
    try:
        for folder in (home, scratch):
            shutil.chown(folder, ACCOUNT)
        _run_installer(asked["runfile"], version, home, scratch)
    finally:
        shutil.rmtree(scratch)
    Path(home, RELEASE).write_text(version + "\n")
    _give_to_root(home)
    trees.write_manifest(home)
    use_compiler(home, asked["compiler"])
    prove(module, home, version)
    os.sync()  # After a power cut, files that never reached the disk must not count as installed.


def _discard(home: str) -> None:
    """The UNFINISHED marker is removed last, so that an interrupted removal never looks like a toolkit."""
    for entry in list(os.scandir(home)):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path)
        elif entry.name != UNFINISHED:
            os.unlink(entry.path)
    shutil.rmtree(home)


@contextmanager
def _locked(prefix: str) -> Iterator[None]:
    """Wait for the installer of an interrupted run, or of a host that shares the prefix."""
    with open(os.path.join(prefix, LOCK), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _create(module: Any, asked: Mapping[str, Any], tmpdir: str) -> None:
    home = asked["home"]
    if describe(home)["free"]:
        _discard(home)
    os.mkdir(home)
    Path(home, UNFINISHED).touch()
    try:
        _fill(module, asked, tmpdir)
    except BaseException:
        _discard(home)
        raise
    os.unlink(os.path.join(home, UNFINISHED))


def _repair(module: Any, asked: Mapping[str, Any], tmpdir: str) -> None:
    """Take the lost files from a second install, so that the folder keeps its name and what others have added."""
    prefix, name = os.path.split(asked["home"])
    spare = os.path.join(prefix, f".{name}.repair")
    shutil.rmtree(spare, ignore_errors=True)  # Left by a run that was killed.
    try:
        _create(module, {**asked, "home": spare}, tmpdir)
        trees.fill_in(asked["home"], spare)
    finally:
        shutil.rmtree(spare, ignore_errors=True)


def install(module: Any, asked: Mapping[str, Any]) -> bool:
    """Install or repair `home`. True for a new install, which must compile a kernel or is removed again."""
    home, prefix = asked["home"], os.path.dirname(asked["home"])
    tmpdir = asked["tmpdir"] or prefix
    for folder in (prefix, tmpdir):
        os.makedirs(folder, exist_ok=True)
    with _locked(prefix):
        found = describe(home)
        if found["version"] == asked["version"]:  # Another installer got there first.
            return False
        (_repair if found["damaged"] else _create)(module, asked, tmpdir)
    return not found["damaged"]


def uninstall(home: str) -> None:
    """Remove what the installer wrote. What others have added since, such as cuDNN, stays."""
    if describe(home)["free"]:
        _discard(home)
    else:
        trees.remove(home)
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(os.path.dirname(home), LOCK))
