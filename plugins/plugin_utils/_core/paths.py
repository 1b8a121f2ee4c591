"""Users' paths on the controller."""

from __future__ import annotations

from pathlib import Path


def find(path: str, inventory_dir: str | None) -> Path | None:
    """A relative path starts at the inventory, else at the working directory."""
    typed = Path(path).expanduser()
    return next((place.absolute() for place in (Path(inventory_dir or ".", typed), typed) if place.exists()), None)
