"""Where a node keeps a download. Planners use this too, so it imports nothing that is slow to load."""

import os

from .checksum import parse_checksum


def download_path(directory: str, name: str, checksum: str) -> str:
    return os.path.join(directory, f"{parse_checksum(checksum).digest[:16]}-{os.path.basename(name)}")
