"""A Cloudera host's name and cgroups. Everything else is Cloudera Manager's to tell."""

from typing import Any

from .._yarn_gpu.host import describe


def collect(module: Any, root: str, nvidia_smi: "str | None") -> "dict[str, Any]":
    return describe(module, root, nvidia_smi)
