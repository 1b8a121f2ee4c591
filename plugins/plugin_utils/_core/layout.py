"""The collection's own files: roles' argument specs and planners, and the targets' descriptions."""

from __future__ import annotations

from collections.abc import Iterable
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


@cache
def readable_options(roles: frozenset[str]) -> dict[str, Any]:
    """What the planners of `roles` may read: their `options`, none of them required, and those that they borrow."""
    borrowed = {
        name: options([owner])[name] for role in roles for name, owner in rules(role).get("borrows", {}).items()
    }
    return {name: {**option, "required": False} for name, option in {**borrowed, **options(sorted(roles))}.items()}


def rules(role: str) -> dict[str, Any]:
    """A role's `meta/settings.yml`: what an argument spec cannot say. `settings.py` describes the keys."""
    path = ROOT / "roles" / role / "meta/settings.yml"
    return dict(_read(path)) if path.exists() else {}


@cache
def settings_with(rule: str) -> frozenset[str]:
    return frozenset(name for role in roles() for name in rules(role).get(rule, ()))


def roles() -> list[str]:
    return sorted(path.parents[1].name for path in ROOT.glob("roles/*/meta/argument_specs.yml"))


@cache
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


def target_variables(name: str) -> dict[str, Any]:
    """Those of `vars.yml`, which every playbook loads, and of `build_vars.yml`, which only building plays do."""
    paths = (ROOT / "playbooks/targets" / name / file for file in ("vars.yml", "build_vars.yml"))
    return {key: value for path in paths if path.exists() for key, value in _read(path).items()}


@cache
def roles_in(target: str) -> list[str]:
    return list(dict.fromkeys(role for roles in targets([target])[target]["groups"].values() for role in roles))


@cache
def groups() -> tuple[str, ...]:
    return tuple(name for target in targets(["all"]).values() for name in target["groups"])
