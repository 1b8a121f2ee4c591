"""Users' paths on the controller."""

from __future__ import annotations

from pathlib import Path

from ...module_utils._core.report import Problem, Refusal


def find(path: str, inventory_dir: str | None) -> Path | None:
    """A relative path starts at the inventory, else at the working directory."""
    typed = Path(path).expanduser()
    return next((place.absolute() for place in (Path(inventory_dir or ".", typed), typed) if place.exists()), None)


def require(path: str, inventory_dir: str | None, what: str) -> Path:
    if (found := find(path, inventory_dir)) is None:
        cause = f"{what} {path} does not exist on the controller."
        raise Refusal(Problem("inventory_path", cause, "Give a full path, or one relative to the inventory."))
    return found
