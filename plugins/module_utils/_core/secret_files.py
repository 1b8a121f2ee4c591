"""Secrets that live on the host that owns them, for root alone."""

from pathlib import Path

from .files import write

FOLDER = "/etc/gpufleet/secrets"


def keep(path: Path, data: bytes) -> None:
    path.parent.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write({"path": str(path), "owner": "root", "group": "root", "mode": "0600"}, data)
