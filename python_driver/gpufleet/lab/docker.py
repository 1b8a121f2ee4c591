"""Runs the Docker client and the lab's other external programs."""

import io
import subprocess
import tarfile
import time
from collections.abc import Mapping
from pathlib import Path

LABEL = "gpufleet.lab"
"""On containers and networks it holds the lab's name. Images and volumes, which labs share, carry `SHARED`."""

SHARED = "gpufleet.lab.shared"

Files = Mapping[str, tuple[bytes, int]]
"""Absolute path -> content and mode."""


class LabError(Exception):
    """The lab could not do what was asked. The message is for the user."""


def run(*command: str | Path, stdin: bytes = b"", timeout: float = 900) -> str:
    """Return a program's output, or raise with the end of its error output."""
    shown = " ".join(map(str, command[:3]))
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, check=False)
    except FileNotFoundError:
        raise LabError(f"The lab needs `{command[0]}`, which is not installed. See docs/lab.md.") from None
    except subprocess.TimeoutExpired:
        raise LabError(f"`{shown}` did not end within {timeout:g} seconds.") from None
    if done.returncode:
        complaint = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise LabError(f"`{shown}` failed: {complaint[-2000:]}")
    return done.stdout.decode(errors="replace").strip()


def docker(*arguments: str | Path, stdin: bytes = b"", timeout: float = 900) -> str:
    return run("docker", *arguments, stdin=stdin, timeout=timeout)


def require_engine() -> None:
    try:
        docker("version", "--format", "{{.Server.Version}}", timeout=60)
    except LabError as error:
        raise LabError(f"The lab needs a running Docker engine that this user may use. {error}") from None


def labelled(kind: str, label: str) -> list[str]:
    """The ids of every container, network, image or volume that has the label."""
    stopped_too = ["--all"] if kind == "container" else []
    return list(dict.fromkeys(docker(kind, "ls", "--quiet", *stopped_too, "--filter", f"label={label}").split()))


def remove(kind: str, label: str) -> None:
    found = labelled(kind, label)
    # Docker 20.10 can lose count of a network's endpoints if a hundred containers go at once, and then keeps it.
    for start in range(0, len(found), 8):
        docker(kind, "rm", *(["--force"] if kind in {"container", "image"} else []), *found[start : start + 8])


def put(container: str, files: Files) -> None:
    """Write files, owned by root, into a container that may not have started yet."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path, (content, mode) in files.items():
            entry = tarfile.TarInfo(path.lstrip("/"))
            entry.size, entry.mode, entry.mtime = len(content), mode, int(time.time())
            tar.addfile(entry, io.BytesIO(content))
    docker("cp", "-", f"{container}:/", stdin=archive.getvalue())
