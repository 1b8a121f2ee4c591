"""Lists and cleans up all the labs on this machine."""

from . import images
from .docker import LABEL, SHARED, LabError, docker, remove, require_engine
from .lab import Lab


def names() -> set[str]:
    """Every lab that has a network, which is the first thing made and the last removed."""
    require_engine()
    return _owners("network")


def prune(*prefixes: str) -> None:
    """Remove the matching labs that have no running node, as after a reboot. One that is still coming up stays."""
    for name in names() - _owners("container"):
        lab = Lab(name)
        if name.startswith(prefixes) and (lab.inventory.exists() or not lab.folder.exists()):
            lab.down()


def purge() -> None:
    """Remove the images that labs built and the downloads that they cached."""
    if remaining := names():
        raise LabError(f"Remove these labs first: {', '.join(sorted(remaining))}.")
    remove("container", images.BUILDER)
    remove("volume", SHARED)
    remove("image", SHARED)


def _owners(kind: str) -> set[str]:
    return set(docker(kind, "ls", "--filter", f"label={LABEL}", "--format", f'{{{{.Label "{LABEL}"}}}}').split())
