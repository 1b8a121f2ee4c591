"""Compiles PJ2's Java, its bridge to CUDA and its kernels."""

import os
import re
from pathlib import Path
from typing import Any, Sequence

from .._core.commands import attempt, execute
from .._core.report import Problem, Refusal
from .._jdk.collect import major_of

BRIDGE = "libEduRitGpuCuda.so"
BRIDGE_SOURCE = "edu_rit_gpu_Cuda.c"
KERNELS = "edu/rit/gpu/example"
CUDA_13_HEADER = """#include <cuda.h>
#if CUDA_VERSION >= 13000
#undef cuCtxCreate
#define cuCtxCreate(context, flags, device) cuCtxCreate_v4(context, 0, flags, device)
#endif
"""


def _failed(cause: str) -> Refusal:
    return Refusal(Problem("build_failed", cause, "The build in use, if there is one, was left as it was."))


def _run(what: str, command: Sequence[object], folder: Path) -> str:
    words = [str(word) for word in command]
    try:
        status, output, error = execute(words, cwd=str(folder), env=dict(os.environ, LC_ALL="C"))
    except OSError as missing:
        raise _failed(f"{words[0]} cannot be run to compile {what}: {missing}.") from missing
    if status:  # A compiler's first error is the one that counts.
        raise _failed(f"{os.path.basename(words[0])} could not compile {what}:\n{(output + error).strip()[:4000]}\n")
    return output


def toolkit_version(module: Any, cuda_home: str) -> "str | None":
    nvcc = os.path.join(cuda_home, "bin/nvcc")
    found = os.access(nvcc, os.X_OK) and re.search(r", V([0-9.]+)", attempt(module, [nvcc, "--version"])[1])
    return found.group(1) if found else None


def java(library: Path, java_home: str) -> None:
    sources = [path.relative_to(library) for path in library.rglob("*.java") if "doc-files" not in path.parts]
    listing = library.parent / "sources.txt"
    listing.write_text("".join(f'"{path}"\n' for path in sorted(sources)))
    # PJ2 is older than java.lang.Module and java.lang.Record, and says nothing of its encoding.
    level = [] if major_of(java_home) == "8" else ["--release", "8"]
    flags = [*level, "-encoding", "ISO-8859-1", "-nowarn", "-proc:none", "-classpath", "."]
    _run("PJ2's Java", [f"{java_home}/bin/javac", *flags, f"@{listing}"], library)


def bridge(library: Path, java_home: str, cuda_home: str, into: Path) -> None:
    source = next(library.rglob(BRIDGE_SOURCE), None)
    if source is None:
        raise _failed(f"The PJ2 archive has no {BRIDGE_SOURCE}, the source of the bridge to CUDA.")
    header, stubs = library.parent / "cuda13.h", Path(cuda_home, "lib64/stubs")
    header.write_text(CUDA_13_HEADER)
    includes = [
        f"-I{folder}" for folder in (f"{java_home}/include", f"{java_home}/include/linux", f"{cuda_home}/include")
    ]
    driver = [f"-L{stubs}", "-lcuda"] if (stubs / "libcuda.so").exists() else ["-l:libcuda.so.1"]
    into.mkdir()
    flags = ["-shared", "-fPIC", "-O2", *includes, "-include", header, "-o", into / BRIDGE]
    _run(BRIDGE_SOURCE, ["gcc", *flags, source.relative_to(library), *driver], library)


def architecture(nvcc_help: str, capability: "str | None") -> str:
    """The newest PTX that nvcc makes and the GPU runs. For a GPU that the catalogue lacks, the oldest."""
    known = sorted({int(number) for number in re.findall(r"'compute_([0-9]+)'", nvcc_help)})
    fitting = [number for number in known if number <= int(capability.replace(".", ""))] if capability else known[:1]
    if not fitting:
        cause = f"This CUDA toolkit makes no code for a GPU of compute capability {capability}."
        raise Refusal(Problem("cuda_too_new", cause, "Set cuda_version, or pj2_cuda_home, to an older toolkit."))
    return f"compute_{fitting[-1]}"


def kernels(library: Path, cuda_home: str, capability: "str | None", into: Path) -> None:
    nvcc = f"{cuda_home}/bin/nvcc"
    target = architecture(_run("the kernels", [nvcc, "--help"], library), capability)
    (into / KERNELS).mkdir(parents=True)
    for source in sorted((library / KERNELS).glob("*.cu")):
        if b"__global__" in source.read_bytes():  # The others are included by these.
            flags = ["-ptx", "-arch", target, "-I.", "-Iedu/rit/gpu", "-o", into / KERNELS / f"{source.stem}.ptx"]
            _run(source.name, [nvcc, *flags, source.relative_to(library)], library)
