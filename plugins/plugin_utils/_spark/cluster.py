"""A host's place in a standalone cluster."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ...module_utils._spark.collect import USER as USER
from .._core import firewall
from .._core.network import address_of
from .._core.planning import Context, Peers

STATE = "/var/lib/gpufleet/spark"


class Members(NamedTuple):
    hosts: list[str]
    leaving: list[str]
    serving: list[str]
    """The surveyed workers that are neither leaving nor drained."""


def _members(peers: Peers, master: str, workers: list[str], clients: list[str]) -> Members:
    hosts = [master, *workers, *clients]
    leaving = {host: None for host in hosts if "spark" in peers.get(host, {}).get("leaving", ())}
    staying = (host for host in workers if "spark" in peers.get(host, {}) and host not in leaving)
    return Members(hosts, list(leaving), [host for host in staying if not peers[host]["spark"]["drained"]])


def _names(peers: Peers, master: str, addresses: dict[str, str]) -> dict[str, str]:
    earlier = peers[master]["firewall"]["members"].get("spark", {})
    return {address: host for host, address in {**earlier, **addresses}.items()}


@dataclass(frozen=True)
class Cluster:
    context: Context

    @property
    def master(self) -> str:
        return str(self.context.settings["spark_master_host"])

    @property
    def members(self) -> Members:
        settings = self.context.settings
        return self.context.once(_members, self.master, settings["spark_worker_hosts"], settings["spark_client_hosts"])

    @property
    def is_master(self) -> bool:
        return self.context.host == self.master

    @property
    def is_worker(self) -> bool:
        return self.context.host in self.context.as_set(self.context.settings["spark_worker_hosts"])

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
        return self.context.once(_names, self.master, firewall.members(self.context, "spark", self.members.hosts))
