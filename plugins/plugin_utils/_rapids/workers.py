"""What each worker has for executors: from this run's surveys, else as an earlier run recorded it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...module_utils._rapids.distribution import COMMANDS
from ...module_utils._spark.collect import LINK
from .._core.planning import Context, Peers, Survey
from .._resolver.versions import gpu_hosts
from . import discovery
from .sizing import Container, Node, mebibytes

YARN_DEFAULTS = {"container_cores": 4, "container_mib": 8192, "step_mib": 1024, "node_cores": 8, "node_mib": 8192}
MASTER_MIB = 2048
"""Left for YARN's application master, without which no executor starts."""
UNKNOWN = Node(cores=4, memory_mib=8192, gpus=1)


def _gpus(survey: Survey) -> int:
    """The hardware, so that executors keep their size while a driver waits for a reboot."""
    on_bus = [gpu for gpu in survey["gpus"]["pci_gpus"] if gpu["driver"] != "vfio-pci"]
    return len(discovery.listed(survey)) or len(on_bus)


def _standalone_room(survey: Survey) -> tuple[int, int]:
    """Spark counts only the heap against a worker's memory, so here the overhead is counted too."""
    system, limits = survey["os"], survey.get("spark", {}).get("limits", {})
    free = system["memory_mib"] - max(system["memory_mib"] // 10, min(system["memory_mib"] // 2, 3072))
    offered = mebibytes("spark_worker_memory", limits["memory"]) if limits.get("memory") else free
    return limits.get("cores") or system["cores"], offered


def _yarn_room(survey: Survey) -> tuple[int, int]:
    cores, memory = _standalone_room(survey)
    usual = {"node_cores": min(cores, YARN_DEFAULTS["node_cores"]), "node_mib": min(memory, YARN_DEFAULTS["node_mib"])}
    limits = {**usual, **(survey["rapids"]["yarn"] or {})}
    return max(limits["node_cores"] - 1, 1), limits["node_mib"] - min(MASTER_MIB, limits["node_mib"] // 2)


def _nodes(
    peers: Peers,
    own_record: Survey,
    standalone_workers: list[str] | None,
    with_gpus: list[str] | None,
    has_spark_role: bool,
    managed: bool,
    on_yarn: bool,
) -> dict[str, Node]:
    surveys = {
        name: found for name, found in peers.items() if "rapids" in found and ("spark" in found) == has_spark_role
    }
    # Hosts outside a limited run may be unsurveyed. The host's own record of them comes last, and wins.
    records = {id(survey["rapids"]["workers"]): survey["rapids"]["workers"] for survey in surveys.values()}
    nodes = {name: Node(**node) for record in (*records.values(), own_record) for name, node in record.items()}
    for name, survey in surveys.items():
        if "rapids" in survey["leaving"] or "spark" in survey["leaving"]:
            nodes.pop(name, None)
        elif standalone_workers is not None or not (managed and nodes):  # Alone, the role cannot tell the workers.
            gpus = _gpus(survey) if "gpus" in survey else 0
            nodes[name] = Node(*(_yarn_room if on_yarn else _standalone_room)(survey), gpus)
    offering = set(nodes if with_gpus is None else with_gpus)
    nodes = {name: node if name in offering else node._replace(gpus=0) for name, node in nodes.items()}
    members = [name for name in nodes if nodes[name].gpus] if standalone_workers is None else standalone_workers
    return {name: nodes[name] for name in sorted(members) if name in nodes}


def _sizes(peers: Peers, nodes: dict[str, Node]) -> Counter[Node]:
    return Counter(nodes.values())


@dataclass(frozen=True)
class Workers:
    context: Context

    @cached_property
    def spark(self) -> dict[str, Any] | None:
        """The host's Spark. One that the role `spark` manages is described as it will be."""
        if "spark" not in self.context.roles:
            found: dict[str, Any] | None = self.context.survey["rapids"]["distribution"]
            return found
        commands = {name: f"/usr/local/bin/{name}" for name in COMMANDS}
        defaults = self.context.settings["spark_properties"]
        return {"home": LINK, "managed": True, "commands": commands, "defaults": defaults, "bundled": []}

    @property
    def managed(self) -> bool:
        return bool(self.spark and self.spark["managed"])

    @property
    def master(self) -> str | None:
        """None where Spark's own configuration names ours."""
        if given := self.context.settings["rapids_master"]:
            return str(given).strip()
        return None if self.managed else (self.spark or {}).get("defaults", {}).get("spark.master", "yarn")

    @property
    def on_yarn(self) -> bool:
        return self.master == "yarn"

    @property
    def container(self) -> Container | None:
        if not self.on_yarn:
            return None
        settings, limits = self.context.settings, {**YARN_DEFAULTS, **(self.context.survey["rapids"]["yarn"] or {})}
        return Container(
            settings["rapids_container_cores"] or limits["container_cores"],
            settings["rapids_container_memory_mib"] or limits["container_mib"],
            limits["step_mib"] or 1,
        )

    def offers_gpus(self, host: str) -> bool:
        named = gpu_hosts(self.context)
        return named is None or host in self.context.as_set(named)

    @cached_property
    def nodes(self) -> dict[str, Node]:
        context = self.context
        standalone = context.settings["spark_worker_hosts"] if "spark" in context.roles else None
        kind = ("spark" in context.survey, self.managed, self.on_yarn)
        return context.once(_nodes, context.survey["rapids"]["workers"], standalone, gpu_hosts(context), *kind)

    @property
    def with_gpus(self) -> list[Node]:
        """One of each size."""
        return [node for node in self.sizes if node.gpus]

    @property
    def sizes(self) -> Counter[Node]:
        """How many workers there are of each size."""
        return self.context.once(_sizes, self.nodes)
