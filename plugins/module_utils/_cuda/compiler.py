"""Chooses the host compiler behind a toolkit's nvcc, and proves that the two work together."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from .._core import files
from .._core.report import Problem, Refusal
from .toolkit import COMPILER_FOLDER, COMPILER_LINES, NVCC_PROFILE, missing, series, text_of

ROOT_FILE = {"owner": "root", "group": "root", "mode": "0644"}
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
KERNEL = """\
__global__ void twice(float *values) { values[threadIdx.x] *= 2; }
int main() {
    float *values;
    cudaMalloc(&values, 32 * sizeof(float));
    twice<<<1, 32>>>(values);
    return cudaDeviceSynchronize();
}
"""


def use_compiler(home: str, compiler: "str | None") -> None:
    """Name `compiler` in nvcc's own profile, so that the host's default gcc stays as it is. None takes it out."""
    folder = Path(home, COMPILER_FOLDER)
    if folder.is_dir():
        shutil.rmtree(folder)
    if compiler:
        folder.mkdir()
        for name in ("gcc", "g++"):  # nvcc says which language each file is in, so one driver serves as both.
            (folder / name).symlink_to(compiler)
    before = text_of(home, NVCC_PROFILE)
    after = before.replace(COMPILER_LINES, "") + (COMPILER_LINES if compiler else "")
    if after != before:
        files.write(dict(ROOT_FILE, path=os.path.join(home, NVCC_PROFILE)), after.encode())


def prove(module: Any, home: str, version: str) -> None:
    """Compile and link a kernel. That needs no GPU."""
    lacking = missing(home)
    if lacking:
        cause = f"The CUDA toolkit in {home} is incomplete: it lacks {', '.join(lacking)}."
        raise Refusal(Problem("cuda_incomplete", cause, "Check the free space there, and run again."))
    nvcc, environment = os.path.join(home, "bin/nvcc"), {"LC_ALL": "C", "PATH": SYSTEM_PATH}
    release = re.search(r"release (\d+\.\d+)", module.run_command([nvcc, "--version"], expand_user_and_vars=False)[1])
    if release and series(release.group(1)) != series(version):
        cause = f"The nvcc in {home} is of CUDA {release.group(1)}, not {version}."
        raise Refusal(Problem("cuda_other_version", cause, "Check this release's entry in gpufleet_catalogue."))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.cu").write_text(KERNEL)
        status, output, error = module.run_command(
            [nvcc, "kernel.cu", "-o", "kernel"], cwd=folder, environ_update=environment, expand_user_and_vars=False
        )
    if status != 0:
        cause = f"The nvcc in {home} cannot compile a kernel: {(error + output).strip()[:1500]}"
        remedy = "It was not made the default. Set cuda_host_compiler to a g++ that it accepts, or choose another CUDA."
        raise Refusal(Problem("cuda_cannot_compile", cause, remedy))
