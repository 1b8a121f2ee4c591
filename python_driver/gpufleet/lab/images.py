"""Node images: a base from a registry or from Debian's packages, made into a bare machine by `files/setup.sh`."""

import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import host
from .docker import SHARED, Files, LabError, docker, put, remove, run

DEBIAN_SUITES = {"debian:12": "bookworm", "debian:13": "trixie"}
NODE_SCRIPTS = "/usr/local/lib/lab"
BUILDER = "gpufleet.lab.builder"

log = logging.getLogger(__name__)


def default() -> str:
    return os.environ.get("GPUFLEET_LAB_IMAGE") or "debian:12"


def slug(base: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", base)[-100:].strip("-")


def node_image(base: str) -> str:
    """Name the node image for `base`, building it on first use and whenever our scripts have changed."""
    folder = Path(__file__).with_name("files")
    scripts = {f"{NODE_SCRIPTS}/{path.name}": (path.read_bytes(), 0o755) for path in sorted(folder.glob("*.sh"))}
    image = f"gpufleet-lab:{slug(base)}-{hashlib.sha256(repr(scripts).encode()).hexdigest()[:8]}"
    with host.exclusively(slug(base)):
        if not _exists(image):
            with _obtained(base) as source:
                _build(image, base, source, scripts)
    return image


def _exists(image: str) -> bool:
    return bool(docker("image", "ls", "--quiet", image))


def _build(image: str, base: str, source: str, scripts: Files) -> None:
    log.info("Building the node image from %s. Later runs reuse it.", base)
    label = f"{BUILDER}={slug(base)}"
    remove("container", label)
    builder = docker("create", "--label", label, "--entrypoint", f"{NODE_SCRIPTS}/setup.sh", source)
    try:
        put(builder, {**scripts, **host.settings(), **host.trust()})
        docker("start", "--attach", builder)
        # Containers inherit their image's labels, and a node must not be mistaken for a build container.
        changes = [f'LABEL {SHARED}=true {BUILDER}=""', f'ENTRYPOINT ["{NODE_SCRIPTS}/boot.sh"]']
        docker("commit", *(f"--change={change}" for change in changes), builder, image)
    finally:
        docker("rm", "--force", builder)


@contextmanager
def _obtained(base: str) -> Iterator[str]:
    """Name a local image of `base`: one that is here, else the registry's, else one made from Debian's packages."""
    registry = os.environ.get("GPUFLEET_LAB_REGISTRY", "").rstrip("/")
    remote = f"{registry}/{base}" if registry else base
    bootstrapped = f"gpufleet-lab-base:{slug(base)}"
    if local := next(filter(_exists, (base, remote, bootstrapped)), None):
        yield local
    elif not (obstacle := "GPUFLEET_LAB_REGISTRY is `none`." if registry == "none" else _pull(remote)):
        try:
            yield remote
        finally:
            # This removes only the tag. The layers stay for as long as the node image does, and are removed with it.
            docker("image", "rm", remote)
    elif base in DEBIAN_SUITES:
        log.info("No registry supplies %s, so it is bootstrapped from Debian's packages.", base)
        _bootstrap(DEBIAN_SUITES[base], bootstrapped)
        yield bootstrapped
    else:
        known = " and ".join(DEBIAN_SUITES)
        raise LabError(f"There is no image {base}: {obstacle}\nWithout a registry the lab can make only {known}.")


def _pull(image: str) -> str | None:
    """Return what went wrong, if anything."""
    log.info("Pulling %s.", image)
    try:
        docker("pull", "--quiet", image)
    except LabError as error:
        return str(error)
    return None


def _bootstrap(suite: str, image: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "root.tar")
        settings = [f"--aptopt={line}" for line in host.apt_settings().splitlines()]
        forget = '--customize-hook=rm -f "$1/etc/apt/apt.conf.d/99mmdebstrap"'
        run("mmdebstrap", "--variant=apt", *settings, forget, suite, archive)
        docker("import", f"--change=LABEL {SHARED}=true", archive, image)
