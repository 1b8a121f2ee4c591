"""Inspects a folder that may hold a CUDA toolkit."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._core.trees import has_manifest

UNFINISHED = ".gpufleet-unfinished"  # Exists from before the installer starts until nvcc has compiled a kernel.
RELEASE = ".gpufleet-release"
REQUIRED = ("bin/nvcc", "bin/ptxas", "nvvm/bin/cicc", "include/cuda_runtime.h", "lib64/libcudart_static.a")

NVCC_PROFILE = "bin/nvcc.profile"
COMPILER_FOLDER = "gpufleet-host-compiler"
COMPILER_LINES = (
    f"\n# Added by gpufleet: a g++ that this toolkit accepts.\ncompiler-bindir = $(TOP)/{COMPILER_FOLDER}\n"
)


def text_of(*path: str) -> str:
    """A file's text, or nothing where there is no such file."""
    file = Path(*path)
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def series(version: str) -> "tuple[int, ...]":
    return tuple(int(number) for number in version.split(".")[:2])


def _version(home: str) -> "str | None":
    """The release, such as 12.4.1, or only its series where the toolkit does not say more."""
    ours = text_of(home, RELEASE).strip()
    if ours:
        return ours
    declared = ""
    with suppress(ValueError, LookupError, TypeError):
        declared = str(json.loads(text_of(home, "version.json"))["cuda"]["version"])
    # Some releases have a date in third place. 11.0 has a build number there, where earlier ones have their name.
    found = re.match(r"(\d+\.\d+(?:\.\d{1,2}\b)?)", declared) or re.match(
        r"CUDA Version (11\.0|\d+\.\d+\.\d+)", text_of(home, "version.txt")
    )
    if found:
        return found.group(1)
    found = re.search(r"#define\s+CUDART_VERSION\s+(\d+)", text_of(home, "include/cuda_runtime_api.h"))
    return f"{int(found.group(1)) // 1000}.{int(found.group(1)) % 1000 // 10}" if found else None


def missing(home: str) -> "list[str]":
    return [name for name in REQUIRED if not os.path.isfile(os.path.join(home, name))]


def describe(home: str) -> "dict[str, Any]":
    """`version` is None unless the toolkit is whole. A `free` folder holds nothing worth keeping.

    `damaged` is the release of a toolkit of ours that has lost a file.
    """
    unfinished = os.path.exists(os.path.join(home, UNFINISHED))
    compiler = os.path.join(home, COMPILER_FOLDER, "g++")
    has_own_compiler = os.path.islink(compiler) and COMPILER_LINES in text_of(home, NVCC_PROFILE)
    return {
        "version": None if unfinished or missing(home) else _version(home),
        "ours": unfinished or has_manifest(home),
        "damaged": text_of(home, RELEASE).strip() if has_manifest(home) and missing(home) and not unfinished else None,
        "free": unfinished or (os.path.isdir(home) and not os.listdir(home)),
        "compiler": os.readlink(compiler) if has_own_compiler else None,
    }
