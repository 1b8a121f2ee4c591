"""Where the collection is installed, and what it offers."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from .errors import UsageError
from .results import Problem

NAME = "gpufleet.cluster"


@cache
def root() -> Path:
    spec = find_spec(f"ansible_collections.{NAME}")
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"The collection {NAME} is not installed beside the package gpufleet.")
    return Path(next(iter(spec.submodule_search_locations)))


def targets() -> list[str]:
    return sorted(path.parent.name for path in root().glob("playbooks/targets/*/target.yml"))


def roles() -> list[str]:
    return sorted(path.parent.name for path in root().glob("roles/*/tasks"))


def starters() -> list[str]:
    return sorted(path.name for path in root().glob("inventories/*") if path.is_dir())


def is_ec2(sources: Iterable[object]) -> bool:
    """Ansible takes a file for an EC2 inventory by its name."""
    paths = [Path(source) for source in sources if isinstance(source, str)]
    files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
    return any(file.name.endswith(("aws_ec2.yml", "aws_ec2.yaml")) for file in files)


def choose(kind: str, name: str, choices: Iterable[str]) -> str:
    """`name`, if it is among the choices."""
    choices = list(choices)
    if name in choices:
        return name
    near = difflib.get_close_matches(name.lower(), choices, n=1)
    remedy = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(choices)}."
    raise UsageError(Problem(f"unknown_{kind}", f"There is no {kind} named {name!r}.", remedy))
