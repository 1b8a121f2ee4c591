"""Where some commands are."""

from typing import Any, Iterable


def collect(module: Any, names: Iterable[str]) -> "dict[str, str | None]":
    return {name: module.get_bin_path(name) for name in names}
