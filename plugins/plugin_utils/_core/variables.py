"""One host's Ansible variables, and the settings that follow from them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from . import layout
from .ansible_internals import trusted
from .planning import Settings
from .settings import checked_settings

HOST_LISTS = "_hosts"
"""How the names of the role arguments that list hosts end."""


class Variables:
    """Hosts that are given one `cache` share the settings that they have in common, which are then checked once."""

    def __init__(self, templar: Any, written: Mapping[str, Any], cache: dict[Any, Any] | None = None) -> None:
        self._templar = templar.copy_with_new_env(available_variables=written)
        self._written, self._cache = written, {} if cache is None else cache

    def get(self, name: str, default: Any = None) -> Any:
        return self._templar.template(self._written[name]) if name in self._written else default

    def _checked(self, spec: Mapping[str, Any], values: Mapping[str, Any]) -> Settings:
        return checked_settings(spec, values, self._written.get("ansible_inventory_sources", ()))

    def settings(self, roles: Collection[str] = (), overrides: Mapping[str, Any] | None = None) -> Settings:
        """The arguments of `roles` and the shared variables, in their declared types. An empty one counts as unset."""
        spec, overrides = layout.readable_options(frozenset(roles)), overrides or {}
        values = {name: self.get(name) for name in spec if name in self._written and name not in overrides}
        values |= {name: value for name, value in overrides.items() if name in spec}
        if (key := (frozenset(roles), repr(values))) not in self._cache:
            self._cache[key] = self._checked(spec, values)
        found: Settings = self._cache[key]
        return found

    def from_groups(self, target: str, extra: Mapping[str, Any], host_lists: bool = True) -> Settings:
        """The role arguments that a target's `vars.yml` sets, unless the `extra` variables do."""
        key = (target, host_lists, *(name for name in self._written["group_names"] if name in layout.groups()))
        if key not in self._cache:
            own = {name: extra.get(name, trusted(text)) for name, text in layout.target_variables(target).items()}
            spec = layout.readable_options(frozenset(layout.roles_in(target)))
            spec = {name: spec[name] for name in own if name in spec and (host_lists or not name.endswith(HOST_LISTS))}
            in_play = Variables(self._templar, {**self._written, **own})
            self._cache[key] = self._checked(spec, {name: in_play.get(name) for name in spec})
        found: Settings = self._cache[key]
        return found
