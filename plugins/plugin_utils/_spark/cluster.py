"""A host's place in a standalone cluster."""

from __future__ import annotations

from dataclasses import dataclass

from ...module_utils._spark.collect import USER as USER
from .._core import firewall
from .._core.network import address_of
from .._core.planning import Context

STATE = "/var/lib/gpufleet/spark"


@dataclass(frozen=True)
class Cluster:
    context: Context

    @property
    def master(self) -> str:
        return str(self.context.settings["spark_master_host"])

    @property
    def workers(self) -> list[str]:
        return list(self.context.settings["spark_worker_hosts"])

    @property
    def hosts(self) -> list[str]:
        return [self.master, *self.workers, *self.context.settings["spark_client_hosts"]]

    @property
    def leaving(self) -> list[str]:
        return [host for host in self.hosts if "spark" in self.context.peers.get(host, {}).get("leaving", ())]

    @property
    def serving(self) -> list[str]:
        """The surveyed workers that are neither leaving nor drained."""
        surveyed = (host for host in self.workers if "spark" in self.context.peers.get(host, {}))
        leaving = self.leaving
        return [host for host in surveyed if host not in leaving and not self.context.peers[host]["spark"]["drained"]]

    @property
    def is_master(self) -> bool:
        return self.context.host == self.master

    @property
    def is_worker(self) -> bool:
        return self.context.host in self.workers

    @property
    def address(self) -> str:
        return address_of(self.context, self.context.host)

    @property
    def url(self) -> str:
        return f"spark://{address_of(self.context, self.master)}:{self.context.settings['spark_master_port']}"

    @property
    def web_url(self) -> str:
        return f"http://{address_of(self.context, self.master)}:{self.context.settings['spark_master_web_port']}"

    @property
    def present_web_url(self) -> str:
        """Where the master answers until it restarts on new settings."""
        pages = self.context.peers.get(self.master, {}).get("spark", {}).get("pages", {}).get("master")
        return "http://{address}:{port}".format(**pages[0]) if pages else self.web_url

    @property
    def names(self) -> dict[str, str]:
        """The inventory's name for each address: from this run's surveys, else from the master's firewall."""
        earlier = self.context.peers[self.master]["firewall"]["members"].get("spark", {})
        addresses = {**earlier, **firewall.members(self.context, "spark", self.hosts)}
        return {address: host for host, address in addresses.items()}
