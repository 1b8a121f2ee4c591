"""A Hadoop host's name and cgroups. The module `yarn_gpu_config` reads the files that it edits."""

from typing import Any

from .host import describe


def collect(module: Any, root: str, nvidia_smi: "str | None") -> "dict[str, Any]":
    return describe(module, root, nvidia_smi)
