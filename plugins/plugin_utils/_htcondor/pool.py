"""A host's place in a pool."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...module_utils._gpu.readiness import readiness
from .._core.planning import Context, Peers, Survey


def _surveys(peers: Peers, submit: list[str], manager: str, execute: list[str]) -> dict[str, Survey]:
    return {host: peers[host] for host in (*submit, manager, *execute) if "htcondor" in peers.get(host, {})}


@dataclass(frozen=True)
class Pool:
    context: Context

    def hosts(self, kind: str) -> list[str]:
        """The hosts of one kind: manager, submit, execute or gpu."""
        settings = self.context.settings
        return [settings["htcondor_manager_host"]] if kind == "manager" else settings[f"htcondor_{kind}_hosts"]

    @property
    def kinds(self) -> list[str]:
        host, as_set = self.context.host, self.context.as_set
        others = [kind for kind in ("execute", "submit") if host in as_set(self.hosts(kind))]
        return ["manager", *others] if host in self.hosts("manager") else others

    @property
    def surveys(self) -> dict[str, Survey]:
        """Each surveyed member's survey, the submit hosts first."""
        manager = self.context.settings["htcondor_manager_host"]
        return self.context.once(_surveys, self.hosts("submit"), manager, self.hosts("execute"))

    def gpus(self, host: str) -> list[Any]:
        """The GPUs that a host is to offer."""
        survey = self.context.peers[host]
        return list(readiness(survey["gpus"]).gpus) if host in self.hosts("gpu") and "gpus" in survey else []
