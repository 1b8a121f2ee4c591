"""The hosts that each of our firewall tables lets in."""

from pathlib import Path
from typing import Any

from ..firewall import FOLDER, members_in


def collect(module: Any) -> "dict[str, Any]":
    return {
        "nft": module.get_bin_path("nft"),
        "members": {path.stem: members_in(path.read_text(errors="replace")) for path in Path(FOLDER).glob("*.nft")},
    }
