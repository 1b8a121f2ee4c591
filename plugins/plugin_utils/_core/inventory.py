"""What Ansible would misread in an inventory without a word."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...module_utils._core.report import Problem
from . import layout

BYTE_ORDER_MARK = "\ufeff"
YAML_SUFFIXES = (".yml", ".yaml", ".json")
NAMED_HOSTS = 10


def misread_hosts(groups: Mapping[str, Sequence[str]]) -> Iterator[Problem]:
    ours = layout.groups()
    for host in groups["all"]:
        if host in ours and set(groups.get(host, ())) - {host}:
            cause = f"A host is named {host}, so Ansible would run on it in place of the group {host}."
            yield Problem("inventory_host_name", cause, "Rename the host. ansible_host can keep its address.")
        # The mark joins the name on an INI file's first line, so the real host lacks that line's variables.
        if host.startswith(BYTE_ORDER_MARK) and host != BYTE_ORDER_MARK:
            cause = f"The inventory starts with a byte order mark, which Ansible takes as part of the name {host[1:]}."
            yield Problem("inventory_unreadable", cause, "Save it as plain UTF-8.")


def has_ini_file(sources: Sequence[str]) -> bool:
    paths = [Path(source) for source in sources]
    files = (file for path in paths for file in (path.glob("[!.]*") if path.is_dir() else [path]) if file.is_file())
    return any(file.suffix not in YAML_SUFFIXES for file in files)


def unused_variable_files(
    sources: Sequence[str], groups: Mapping[str, Collection[str]]
) -> Iterator[tuple[Path, str, str]]:
    """Entries of `group_vars` and `host_vars` that are named after no group or host, with that kind and name."""
    folders = dict.fromkeys(path if path.is_dir() else path.parent for path in map(Path, sources) if path.exists())
    for kind, present in (("group", set(groups)), ("host", {*groups["all"], "localhost"})):
        for path in (path for folder in folders for path in sorted(folder.glob(f"{kind}_vars/[!.]*"))):
            name = path.stem if path.suffix in YAML_SUFFIXES else path.name
            if name not in present and not name.endswith("~"):
                yield path, kind, name


def unused_hosts(groups: Mapping[str, Sequence[str]]) -> Iterator[Problem]:
    """A warning of the hosts that no playbook touches."""
    ours = layout.groups()
    used = {"localhost", *(host for name in ours for host in groups.get(name, ()))}
    if unused := [host for host in groups["all"] if host not in used]:
        shown = ", ".join(unused[:NAMED_HOSTS]) + f" and {len(unused) - NAMED_HOSTS} more" * (len(unused) > NAMED_HOSTS)
        cause = f"These hosts are in none of gpufleet's groups, so nothing is done on them: {shown}."
        yield Problem("inventory_unused_hosts", cause, f"Its groups are {', '.join(ours)}.")


def unused_variables(
    groups: Mapping[str, Collection[str]], variables: Mapping[str, Mapping[str, Any]]
) -> Iterator[Problem]:
    """A warning if the variable that turns a role on is set only for hosts that never get the role."""
    everything = layout.targets(["all"]).values()
    for role, names in (item for target in everything for item in target.get("only_with", {}).items()):
        able = [name for target in everything for name, roles in target["groups"].items() if role in roles]
        for name in set(names) & layout.settings_with("warn_if_unused") & layout.options([role]).keys():
            asking = {host for host, given in variables.items() if given.get(name)}
            members = (host for group in able for host in groups.get(group, ()))
            # The variables of a host outside the limit are not known.
            if asking and not any(host in asking or host not in variables for host in members):
                cause = f"{name} is set for no host in {' or '.join(able)}, so it has no effect."
                yield Problem("inventory_unused_variable", cause, f"For other hosts, run the role {role} by itself.")
