"""What a placed file was verified against, so that a survey need not read a gigabyte to know that it is whole."""

import json
import os
from pathlib import Path
from typing import Any

from .checksum import Checksum, checksum_of, parse_checksum

FOLDER = ".verified"


def receipt_of(path: str) -> str:
    return os.path.join(os.path.dirname(path), FOLDER, os.path.basename(path))


def _state(path: str) -> "list[int]":
    found = os.stat(path)
    return [found.st_size, found.st_mtime_ns]


def write_receipt(path: str, checksum: Checksum) -> None:
    receipt = Path(receipt_of(path))
    receipt.parent.mkdir(exist_ok=True)
    receipt.write_text(json.dumps({"checksum": str(checksum), "state": _state(path)}))


def _checksum_if_intact(path: str) -> "str | None":
    try:
        receipt: dict[str, Any] = json.loads(Path(receipt_of(path)).read_text())
        checksum = parse_checksum(receipt["checksum"])
        if _state(path) == receipt["state"] or checksum_of(path, checksum.algorithm) == checksum:
            return str(checksum)
    except (OSError, ValueError):
        pass
    return None


def placed_in(folder: str) -> "dict[str, str | None]":
    """The name of each file that was placed there, with its checksum, or None if it is now missing or altered."""
    receipts = sorted(Path(folder, FOLDER).glob("*"))
    return {receipt.name: _checksum_if_intact(os.path.join(folder, receipt.name)) for receipt in receipts}
