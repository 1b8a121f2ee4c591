"""Installs the driver from NVIDIA's runfile."""

import os
import re
import shutil
import tempfile
from contextlib import contextmanager
from glob import glob
from typing import Any, Iterator

from .._core.commands import attempt, run

REMEDY = "See /var/log/nvidia-installer.log on the host."
PARENT, PREFIX = "/var/lib", "gpufleet-nvidia-"


def flags(known: str, release: str, flavor: str, key: "tuple[str, str] | None") -> "list[str]":
    """Those of the wanted options that an installer knows, by its own help. It fails on any other."""
    wanted = [
        "--silent",
        "--accept-license",
        "--dkms",
        f"--kernel-name={release}",
        "--no-opengl-files",
        "--no-install-compat32-libs",
        "--no-x-check",
        # The role deals with nouveau, the initramfs and loading, in the same way for every source.
        "--no-nouveau-check",
        "--no-rebuild-initramfs",
        "--skip-module-load",
        "--skip-module-unload",
        "--allow-installation-with-running-driver",
    ]
    if "--kernel-module-type" in known:
        wanted.append(f"--kernel-module-type={flavor}")
    elif flavor == "open":
        wanted.append("--kernel-module-build-directory=kernel-open")
    if key:
        wanted += [f"--module-signing-public-key={key[0]}", f"--module-signing-secret-key={key[1]}"]
    options = set(re.findall(r"--[\w-]+", known))
    return [flag for flag in wanted if flag.partition("=")[0] in options]


@contextmanager
def unpacked(module: Any, path: str) -> Iterator[str]:
    """The installer inside a runfile. Hardened hosts run nothing from /tmp or /var/tmp."""
    with tempfile.TemporaryDirectory(dir=PARENT, prefix=PREFIX) as folder:
        target = os.path.join(folder, "driver")
        remedy = "Check that it is NVIDIA's driver runfile for this architecture, and the free space in /var/lib."
        run(module, ["sh", path, "--extract-only", "--target", target], "runfile_failed", remedy)
        yield os.path.join(target, "nvidia-installer")


def remove_leftovers() -> None:
    """Remove what an interrupted run left unpacked."""
    for folder in glob(f"{PARENT}/{PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)


def install(module: Any, installer: str, release: str, flavor: str, key: "tuple[str, str] | None") -> None:
    known = attempt(module, [installer, "--advanced-options"])[1]
    folder = os.path.dirname(installer)
    argv = [installer, f"--tmpdir={os.path.dirname(folder)}", *flags(known, release, flavor, key)]
    run(module, argv, "runfile_failed", REMEDY, cwd=folder)


def uninstall(module: Any) -> None:
    run(module, ["nvidia-uninstall", "--silent"], "runfile_failed", "See /var/log/nvidia-uninstall.log on the host.")
