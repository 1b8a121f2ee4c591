"""The collection's own data files: roles' argument specs and the targets' groups."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from ansible.module_utils.common.yaml import yaml_load

ROOT = Path(__file__).parents[2]


@cache
def _read(path: Path) -> Any:
    return yaml_load(path.read_text(encoding="utf-8"))


def options(roles: Iterable[str]) -> dict[str, Any]:
    """The specs of the shared variables and of the arguments of `roles`."""
    merged = dict(_read(ROOT / "plugins/plugin_utils/shared_settings.yml"))
    for role in roles:
        merged.update(_read(ROOT / "roles" / role / "meta/argument_specs.yml")["argument_specs"]["main"]["options"])
    return merged


def readable_options(roles: Collection[str]) -> dict[str, Any]:
    """Also `spark_version` for `rapids`, which goes by it where it finds no Spark."""
    borrowed = {"spark_version": options(["spark"])["spark_version"]} if "rapids" in roles else {}
    return {**borrowed, **options(roles)}


def roles() -> list[str]:
    return sorted(path.parents[1].name for path in ROOT.glob("roles/*/meta/argument_specs.yml"))


def has_entry(role: str, name: str) -> bool:
    return (ROOT / "roles" / role / "tasks" / f"{name}.yml").exists()


def targets(names: Iterable[str]) -> dict[str, Any]:
    """The files of `playbooks/targets/`, by name. The name `all` stands for every one."""
    folder = ROOT / "playbooks/targets"
    if "all" in names:
        names = sorted(path.stem for path in folder.glob("*.yml"))
    return {name: _read(folder / f"{name}.yml") for name in names}
