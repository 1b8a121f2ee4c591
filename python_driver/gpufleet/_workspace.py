"""A run's private folder, and the command that starts Ansible on it. The command line holds no secrets."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _collection

# `python -c` puts the working directory on the path, where a user's `yaml.py` would shadow the real one.
_LAUNCH = "import sys; sys.path[:] = filter(None, sys.path); from gpufleet._ansible.launcher import main; main()"
SELECTION = "__gpufleet_selection"
"""A group made for one run: the hosts that are both in the limit and in the target."""


@dataclass(frozen=True, repr=False)
class Request:
    """One `ansible-playbook`."""

    command: str
    playbook: Path | Sequence[Mapping[str, Any]]
    """A file, or plays."""
    inventory: Sequence[str | Mapping[str, Any]] = ()
    fallback: Mapping[str, Any] | None = None
    """The inventory to use where neither the caller nor Ansible's configuration names one."""
    needs_hosts: bool = True
    dry_run: bool = False
    limit: str | None = None
    within: str | None = None
    """A target, whose hosts narrow the limit."""
    skip_tags: Sequence[str] = ()
    variables: Mapping[str, Any] = field(default_factory=dict)
    variable_files: Sequence[str] = ()
    passwords: Mapping[str, str | None] = field(default_factory=dict)
    """For `vault`, `become` and `connection`."""
    vault_password_file: str | None = None
    strict: bool = True
    extras: Sequence[str] = ()


def prepare(folder: Path, request: Request, marker: str) -> list[str]:
    """Fill `folder`, which only its owner can enter, and return the command to run."""
    from ._literal import to_yaml  # Imported late, so that `import gpufleet` does not load PyYAML.

    def write(name: str, text: str) -> str:
        (folder / name).touch(mode=0o600)
        (folder / name).write_text(text, encoding="utf-8")
        return str(folder / name)

    def data(name: str, value: Any) -> str:
        return write(name, json.dumps(value))

    # The link puts our collection first without also putting its neighbours in site-packages before the user's.
    link = folder.joinpath("collections", "ansible_collections", *_collection.NAME.split("."))
    link.parent.mkdir(parents=True)
    link.symlink_to(_collection.root())
    (folder / "ssh").mkdir()

    playbook = request.playbook
    arguments = [os.fspath(playbook) if isinstance(playbook, Path) else data("playbook.json", playbook)]
    sources = [
        source if isinstance(source, str) else write(f"inventory-{place}.yml", to_yaml(source))
        for place, source in enumerate(request.inventory)
    ]
    arguments += [f"--extra-vars=@{path}" for path in request.variable_files]
    if request.variables:
        arguments.append(f"--extra-vars=@{write('variables.yml', to_yaml(request.variables))}")
    if vault_password := request.passwords.get("vault"):
        arguments.append(f"--vault-password-file={write('vault', vault_password)}")
    if request.vault_password_file:
        arguments.append(f"--vault-password-file={request.vault_password_file}")
    if limit := SELECTION if request.within else request.limit:
        arguments.append(f"--limit={limit}")
    if request.dry_run:
        arguments += ["--check", "--diff"]
    arguments += [f"--skip-tags={tag}" for tag in request.skip_tags]

    launch = {
        "arguments": arguments,
        "sources": sources,
        "fallback": request.fallback and data("fallback.json", request.fallback),
        "marker": marker,
        "limit": request.limit,
        "within": request.within,
        "passwords": request.passwords,
        "needs_hosts": request.needs_hosts,
        "strict": request.strict,
        "extras": list(request.extras),
    }
    return [sys.executable, "-c", _LAUNCH, data("launch.json", launch)]
