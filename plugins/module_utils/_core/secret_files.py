"""Secrets that live on the host that owns them, for root alone."""

from pathlib import Path

from .files import write

FOLDER = "/etc/gpufleet/secrets"


def keep(path: Path, data: bytes) -> None:
    path.parent.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write({"path": str(path), "owner": "root", "group": "root", "mode": "0600"}, data)


def stored(name: str) -> "str | None":
    path = Path(FOLDER, name)
    return path.read_text(encoding="utf-8").rstrip("\r\n") if path.exists() else None
