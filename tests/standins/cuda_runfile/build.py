"""Builds stand-ins for NVIDIA's CUDA runfiles, and offers them to a lab.

Each carries the real CUDA 13.0 compiler, from NVIDIA's wheels. In any other release, nvcc is a script in front of it
that gives that release's version and refuses the host compilers that that release refuses.

    python -m standins.cuda_runfile.build INVENTORY VERSIONS_AS_JSON [NODE...]
"""

import inspect
import io
import json
import re
import sys
import tarfile
import zlib
from pathlib import Path

from ansible_collections.gpufleet.cluster.plugins.module_utils._core.checksum import checksum_of
from ansible_collections.gpufleet.cluster.plugins.module_utils._cuda.toolkit import REQUIRED, series
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.catalogue import Catalogue
from gpufleet.lab import Lab
from support.tools import BIN, cached, run

REAL = "13.0.2"
WHEELS = (
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
)
ON_NODE = "/opt"
HEADER = Path(__file__).with_name("header.sh").read_text()
OTHER_NVCC = """#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
[ "$1" != --version ] || exec echo "Cuda compilation tools, release {series}, V{version}"
compiler=$("$here/nvcc-real" --dryrun -E -x cu - 2>&1 | sed -n 's/^#. compiler-bindir=\\(.*\\)/\\1\\//p')
if [ "$("${{compiler}}gcc" -dumpversion)" -gt {max_gcc} ]; then
    echo "error -- unsupported GNU version! gcc versions later than {max_gcc} are not supported!" >&2
    exit 1
fi
exec "$here/nvcc-real" "$@"
"""


def toolkit():
    """The real compiler and runtime, laid out as a toolkit. It works where it lies."""

    def build(folder):
        run(
            BIN / "uv",
            "pip",
            "install",
            "--quiet",
            "--python",
            sys.executable,
            "--no-deps",
            "--target",
            folder,
            *WHEELS,
        )
        home = folder / "nvidia/cu13"
        (home / "lib").rename(home / "lib64")
        (home / "lib64/libnvvm.so.4").unlink()  # A quarter of the size, and nvcc does not use it.
        (home / "lib64/libcudart.so").symlink_to("libcudart.so.13")

    return cached(f"cuda-toolkit-{zlib.crc32(repr(WHEELS).encode()):08x}", build) / "nvidia/cu13"


def _add_text(archive, name, text):
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode = len(text), 0o755
    archive.addfile(entry, io.BytesIO(text.encode()))


def _write(path, version, fault):
    facts = {
        "version": version,
        "series": "{}.{}".format(*series(version)),
        "generation": "perl" if series(version) < (10, 1) else "binary",
        "max_gcc": Catalogue().series("cuda_series", version)["max_gcc"].partition(".")[0],
        "fault": fault or "none",
        "first_line": HEADER.count("\n") + 1,
    }
    header = HEADER
    for name, value in facts.items():
        header = header.replace(f"@{name.upper()}@", str(value))

    def rename(entry):
        if entry.name == "toolkit/bin/nvcc" and series(version) != series(REAL):
            entry.name += "-real"
        return entry

    path.write_text(header)
    with path.open("ab") as stream, tarfile.open(fileobj=stream, mode="w|") as archive:
        _add_text(archive, "./InstallUtils.pm", "1;\n")
        if fault:
            said = "exit 0" if fault == "hollow" else "echo 'cicc: Segmentation fault' >&2; exit 1"
            for name in REQUIRED:
                _add_text(archive, f"toolkit/{name}", f"#!/bin/sh\n{said}\n")
        else:
            archive.add(toolkit(), "toolkit", filter=rename)
            if series(version) != series(REAL):
                _add_text(archive, "toolkit/bin/nvcc", OTHER_NVCC.format(**facts))
        if series(version) < (11, 1):
            _add_text(archive, "toolkit/version.txt", f"CUDA Version {version}\n")
        else:
            _add_text(archive, "toolkit/version.json", json.dumps({"cuda": {"name": "CUDA SDK", "version": version}}))


def runfile(version=REAL, fault=None):
    """A runfile's path and checksum.

    One with a `fault` is tiny and has no compiler. It fails in its `extraction`, leaves a `partial` toolkit, installs
    a `broken` nvcc, or installs a `hollow` one, which accepts everything and writes nothing.
    """
    name = f"standin_cuda_{version}{f'_{fault}' if fault else ''}_linux.run"

    def build(folder):
        _write(folder / name, version, fault)
        (folder / "checksum").write_text(str(checksum_of(folder / name, "sha256")))

    recipe = zlib.crc32((HEADER + OTHER_NVCC + repr(WHEELS) + inspect.getsource(_write)).encode())
    folder = cached(f"{name}-{recipe:08x}", build)
    return folder / name, (folder / "checksum").read_text()


def offer_file(lab, nodes, version, fault=None):
    """Put one runfile on some nodes, and give its entry for the catalogue."""
    path, checksum = runfile(version, fault)
    for node in nodes:
        run("docker", "cp", path, f"{lab.container(node)}:{ON_NODE}/")
    return {"version": version, "url": f"file://{ON_NODE}/{path.name}", "checksum": checksum}


def offer(lab, *versions, nodes=None):
    """Put runfiles on the lab's nodes and in its inventory's catalogue."""
    entries = [offer_file(lab, nodes or [node.name for node in lab.nodes], version) for version in versions or [REAL]]
    lab.vars["gpufleet_catalogue"] = {**lab.vars.get("gpufleet_catalogue", {}), "cuda": entries}
    lab.vars["gpufleet_keep_downloads"] = True  # All labs share one download folder.
    lab.save()


def main(inventory, versions, *nodes):
    """`inventory` is a lab's own, or Molecule's copy of it, which must learn of the runfiles too."""
    name = re.search(r"([^/\s]+)/ssh_config", Path(inventory).read_text())[1]
    lab = Lab.attach(name)
    offer(lab, *json.loads(versions), nodes=nodes)
    Path(inventory).write_text(lab.inventory.read_text())


if __name__ == "__main__":
    main(*sys.argv[1:])
