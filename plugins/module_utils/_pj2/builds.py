"""A build is a folder that appears whole or not at all, and that records what it was made from.

It holds `pj2.jar` and, for a GPU, `kernels/` (a second entry of the class path) and `native/`.
"""

import hashlib
import json
import os
import shutil
import zipfile
from pathlib import Path
from typing import Any, Mapping

from .._core.checksum import checksum_of
from .._core.report import Problem, Refusal
from .._core.trees import fill_in
from . import archive, compilers
from .host import read_json

RECORD = "build.json"
COMPILED = (".class", ".so", ".dll", ".ptx", ".cubin")
SOURCES = (".java", ".c", ".h", ".cu")


def _digest(path: Path) -> str:
    return checksum_of(str(path), "sha256").digest


def _checksums(folder: Path) -> "dict[str, str]":
    files = (path for path in folder.rglob("*") if path.is_file() and path != folder / RECORD)
    return {str(path.relative_to(folder)): _digest(path) for path in files}


def describe(folder: Path) -> "dict[str, Any] | None":
    """A build's record, the names of its own `files`, and whether those are `intact`."""
    record = read_json(str(folder / RECORD))
    if not record or set(record) != {"version", "origin", "release", "tools", "files"}:
        return None
    files = record.pop("files")
    intact = all((folder / name).is_file() and _digest(folder / name) == digest for name, digest in files.items())
    return {**record, "home": str(folder), "intact": intact, "files": [*files, RECORD]}


def _pack(library: Path, jar: Path) -> None:
    with zipfile.ZipFile(str(jar), "w", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(library.rglob("*")):
            if path.is_file() and path.suffix not in SOURCES:
                packed.write(str(path), str(path.relative_to(library)))


def _compile(module: Any, asked: Mapping[str, Any], library: Path, tree: Path) -> "dict[str, Any]":
    """Compile into `tree`, and return the tools that were used."""
    java_home, cuda_home, gpu = asked["java_home"], asked["cuda_home"], asked["gpu"]
    tools = {"jdk": java_home, "gpu": gpu and {**gpu, "cuda": compilers.toolkit_version(module, cuda_home)}}
    if gpu and not tools["gpu"]["cuda"]:
        remedy = "Run the role gpufleet.cluster.cuda first, or set pj2_cuda_home."
        raise Refusal(Problem("cuda_missing", f"There is no nvcc in {cuda_home}/bin to build PJ2's kernels.", remedy))
    for stale in [path for path in library.rglob("*") if path.suffix in COMPILED]:
        stale.unlink()
    for patch in asked["patches"]:
        archive.apply_patch(library, patch)
    compilers.java(library, java_home)
    if gpu:
        compilers.bridge(library, java_home, cuda_home, tree / "native")
        compilers.kernels(library, cuda_home, gpu["capability"], tree / "kernels")
    return tools


def build(module: Any, asked: Mapping[str, Any]) -> str:
    """Make a build beside the others, and return its folder. Nothing that is in use changes unless it is damaged."""
    contents, folder = archive.inspect(asked["archive"]), Path(asked["folder"])
    if asked["patches"] and not contents.source:
        cause = "pj2_patches is set, but the PJ2 archive holds only classes."
        raise Refusal(Problem("inventory_pj2_patches", cause, "Use the source archive, or no patches."))
    staging = folder / ".staging"
    shutil.rmtree(str(staging), ignore_errors=True)  # Left by a run that was killed.
    tree = staging / "tree"
    tree.mkdir(parents=True)
    try:
        library = archive.extract(asked["archive"], contents, staging / "source")
        tools = _compile(module, asked, library, tree) if contents.source else None
        _pack(library, tree / "pj2.jar")
        patches = [hashlib.sha256(patch["text"].encode("latin-1")).hexdigest() for patch in asked["patches"]]
        release = {"archive": str(checksum_of(asked["archive"], "sha256")), "patches": patches}
        key = hashlib.sha256(json.dumps([release, tools], sort_keys=True).encode()).hexdigest()[:10]
        record = {"version": contents.version, "origin": asked["origin"], "release": release, "tools": tools}
        (tree / RECORD).write_text(json.dumps({**record, "files": _checksums(tree)}, indent=1, sort_keys=True))
        home = folder / f"{contents.version}-{key}"
        if home.exists():
            fill_in(str(tree), str(home))  # Keeps files that others have added.
            os.rename(str(home), str(staging / "damaged"))
        os.rename(str(tree), str(home))
        return str(home)
    finally:
        shutil.rmtree(str(staging), ignore_errors=True)
