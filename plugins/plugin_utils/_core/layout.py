"""The collection's own files: roles' argument specs and planners, and the targets' descriptions."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from ansible.module_utils.common.yaml import yaml_load

from ...module_utils._core.report import Problem, Refusal

ROOT = Path(__file__).parents[3]


@cache
def _read(path: Path) -> Any:
    return yaml_load(path.read_text(encoding="utf-8"))


def options(roles: Iterable[str]) -> dict[str, Any]:
    """The specs of the shared variables and of the arguments of `roles`."""
    merged = dict(_read(Path(__file__).with_name("shared_settings.yml")))
    for role in roles:
        path = Path("roles", role, "meta/argument_specs.yml")
        if not (ROOT / path).exists():
            raise Refusal(Problem("role_incomplete", f"The role {role} has no argument spec.", f"Write {path}."))
        merged.update(_read(ROOT / path)["argument_specs"]["main"]["options"])
    return merged


def readable_options(roles: Collection[str]) -> dict[str, Any]:
    """Also `spark_version` for `rapids`, which goes by it where it finds no Spark."""
    borrowed = {"spark_version": options(["spark"])["spark_version"]} if "rapids" in roles else {}
    return {**borrowed, **options(roles)}


def roles() -> list[str]:
    return sorted(path.parents[1].name for path in ROOT.glob("roles/*/meta/argument_specs.yml"))


def planner(role: str) -> ModuleType:
    """The module `plugin_utils/_ROLE/plan.py`."""
    if not (ROOT / f"plugins/plugin_utils/_{role}/plan.py").exists():
        cause = f"The role {role} has no planner."
        raise Refusal(Problem("role_incomplete", cause, f"Write plugins/plugin_utils/_{role}/plan.py."))
    return import_module(f"..._{role}.plan", __name__)


def has_entry(role: str, name: str) -> bool:
    return (ROOT / "roles" / role / "tasks" / f"{name}.yml").exists()


def targets(names: Iterable[str]) -> dict[str, Any]:
    """The files of `playbooks/targets/`, by name. The name `all` stands for every one."""
    folder = ROOT / "playbooks/targets"
    if "all" in names:
        names = sorted(path.parent.name for path in folder.glob("*/target.yml"))
    return {name: _read(folder / name / "target.yml") for name in names}
