"""The errors that the NVIDIA driver has logged since boot."""

from typing import Any

from .._gpu import xids


def collect(module: Any, root: str) -> "dict[str, Any]":
    return {"xids": xids.since_boot(root)}
