"""A host's place in a PJ2 cluster: its Tracker, who may reach it, and when it may change its release."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import IPv4Network
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .._core import firewall
from .._core.network import address_of
from .._core.planning import Context, Peers, Survey
from .release import Release

JOB_PORTS = (20620, 21131)  # A job listens for its tasks. The `pj2` command gives each one of these.
JOB_PORT_RANGE = "{}-{}".format(*JOB_PORTS)
NETWORK = "network "


def _hosts(peers: Peers, unlisted: str | None, listed: list[str], tracker: str) -> list[str]:
    return list(dict.fromkeys([*filter(None, [unlisted]), *listed, tracker]))


def _surveys(peers: Peers, hosts: list[str]) -> dict[str, Survey]:
    return {host: peers[host] for host in hosts if "pj2" in peers.get(host, {})}


def _allowed(
    peers: Peers, surveys: Peers, known_to_tracker: dict[str, str], own: dict[str, str], networks: tuple[str, ...]
) -> dict[str, str]:
    """A new node learns from the Tracker of the peers that a limited run does not survey."""
    gone = {host for host, survey in surveys.items() if "pj2" in survey["leaving"]}
    members = {**known_to_tracker, **own}
    hosts = {host: address for host, address in members.items() if host not in gone and not host.startswith(NETWORK)}
    return hosts | {f"{NETWORK}{network}": network for network in networks}


def _news(peers: Peers, surveys: Peers, hosts: list[str], tracker: str, known: dict[str, str]) -> dict[str, Any]:
    """Who joins and leaves in this run, and the hosts outside it `to_tell`.

    The Tracker comes last, so that its knowing shows that an earlier run told them all.
    """
    inside = {host: survey["address"] for host, survey in surveys.items() if survey["in_run"]}
    leaving = [host for host in inside if "pj2" in surveys[host]["leaving"]]
    joining = {host: address for host, address in inside.items() if address and host not in leaving}
    is_news = not joining.items() <= known.items() or any(host in known for host in leaving)
    outside = sorted((host for host in hosts if host not in inside), key=tracker.__eq__)
    return {"joining": joining, "leaving": leaving, "is_news": is_news, "to_tell": outside if is_news else []}


@dataclass(frozen=True)
class Cluster:
    context: Context

    @property
    def tracker(self) -> str:
        return str(self.context.settings["pj2_tracker_host"])

    @property
    def hosts(self) -> list[str]:
        listed = self.context.settings["pj2_hosts"]
        unlisted = None if self.context.host in listed else self.context.host
        return self.context.once(_hosts, unlisted, listed, self.tracker)

    @property
    def peers(self) -> dict[str, Survey]:
        return self.context.once(_surveys, self.hosts)

    @property
    def _head(self) -> Survey:
        address_of(self.context, self.tracker)  # Refuses if it could not be surveyed.
        return self.peers[self.tracker]

    @property
    def _undisturbed(self) -> bool:
        """Jobs run, and nobody has consented to their end."""
        return bool(self._head["pj2_tracker"]["busy"] and not self.context.settings["gpufleet_restart"])

    @property
    def wanted_endpoints(self) -> dict[str, Any]:
        settings, address = self.context.settings, address_of(self.context, self.tracker)
        port, web_port = settings["pj2_tracker_port"], settings["pj2_tracker_web_port"]
        free = (1024 <= number < JOB_PORTS[0] or JOB_PORTS[1] < number < 65536 for number in (port, web_port))
        if port == web_port or not all(free):
            cause = f"pj2_tracker_port is {port} and pj2_tracker_web_port is {web_port}."
            remedy = f"Give two ports from 1024 to 65535, outside {JOB_PORT_RANGE}."
            raise Refusal(Problem("inventory_value", cause, remedy))
        return {"address": address, "port": port, "web_port": web_port, "url": f"http://{address}:{web_port}"}

    @property
    def endpoints(self) -> dict[str, Any]:
        """Where the Tracker is to listen, or goes on listening while it cannot be restarted."""
        present: dict[str, Any] | None = (self._head["pj2"]["cluster"] or {}).get("tracker")
        stays = self._undisturbed or not self._head["in_run"]
        return present if present and stays else self.wanted_endpoints

    def hold(self, release: Release) -> str | None:
        """Why no host may switch to `release` yet. Releases do not talk to each other, so all switch or none."""
        in_use = self._head["pj2"]["in_use"]
        if release.is_in(in_use) or (in_use is None and self._head["in_run"]):
            return None
        outside = [host for host, survey in self.peers.items() if not survey["in_run"]]
        if left := [host for host in outside if host == self.tracker or self.peers[host]["pj2"]["in_use"]]:
            cause = f"This run installs a PJ2 that the cluster does not run yet, but leaves out {', '.join(left)}."
            raise Refusal(Problem("hosts_outside_run", cause, "Run on the whole cluster."))
        lagging = [
            host
            for host, survey in self.peers.items()
            if survey["pj2"]["in_use"]
            and "pj2" not in survey["leaving"]
            and not any(map(release.is_in, survey["pj2"]["builds"]))
        ]
        if lagging:
            return f"the new release is not built on {', '.join(lagging)}."
        busy = "the new release is built, but jobs run. Run again when idle, or set gpufleet_restart=true."
        return busy if self._undisturbed else None

    def _networks(self) -> tuple[str, ...]:
        try:
            networks = [IPv4Network(text.strip()) for text in self.context.settings["pj2_allowed_networks"]]
        except ValueError as error:
            cause = f"pj2_allowed_networks cannot be read: {error}."
            raise Refusal(Problem("inventory_value", cause, "Give addresses, or networks as in 10.1.0.0/24.")) from None
        return tuple(map(str, networks))

    @property
    def _known_to_tracker(self) -> dict[str, str]:
        known: dict[str, str] = self.peers.get(self.tracker, {}).get("firewall", {}).get("members", {}).get("pj2", {})
        return known

    def guard(self) -> dict[str, Any]:
        own = firewall.members(self.context, "pj2", self.hosts)
        allowed = self.context.once(_allowed, self.peers, self._known_to_tracker, own, self._networks())
        ports: list[int | str] = [JOB_PORT_RANGE]
        if self.context.host == self.tracker:
            ports += [self.endpoints["port"], self.endpoints["web_port"]]
        # A Tracker that has yet to restart on other ports, or that another host has replaced.
        ports += [port for port in self.context.survey["pj2_tracker"]["ports"] if int(port) not in ports]
        return firewall.guard(self.context, "pj2", ports, allowed)

    def news(self) -> dict[str, Any]:
        return self.context.once(_news, self.peers, self.hosts, self.tracker, self._known_to_tracker)
