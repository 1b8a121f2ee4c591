"""Reads YARN's ResourceManager, with or without high availability, TLS and Kerberos."""

from http.client import HTTPException
from typing import Any, Iterable, Mapping, NamedTuple, Sequence
from urllib.error import HTTPError
from urllib.parse import quote

from .._core import pages
from .._core.report import Problem, Refusal
from .._core.scheduler import Job, Node, Reading, match, wait_for_nodes
from .account import require_ticket, run_as
from .rules import GPU
from .site import Site, items

NAME = "yarn"
STATES = {"RUNNING": "ready", "DECOMMISSIONING": "draining"}
CLOSED_MIB = 1
"""A draining node offers this much memory, in which no container fits."""
SECONDS = 20
REMEDY = "See its NodeManager's log. The ResourceManager must have restarted since GPUs were declared, and then it."

_AMOUNTS = {"resourceInformations?": {"resourceInformation?": [{"name": str, "value": int}]}}
_NODE = {
    "nodeHostName": str,
    "state": str,
    "lastHealthUpdate?": int,
    "numContainers?": int,
    **dict.fromkeys(("usedResource?", "availableResource?", "totalResource?"), _AMOUNTS),
}
_ANSWERS = {
    "clusterInfo": {},
    "nodes": {"node?": [_NODE]},
    "apps": {"app?": [dict.fromkeys(("id", "name", "user", "state"), str)]},
}


def addresses(site: Site) -> "list[str]":
    """The web addresses of the ResourceManagers that a yarn-site.xml names."""
    secure = site.value("yarn.http.policy").upper() == "HTTPS_ONLY"
    scheme, key, port = ("https", "webapp.https.address", 8090) if secure else ("http", "webapp.address", 8088)
    several = site.value("yarn.resourcemanager.ha.enabled").lower() == "true"
    urls = []
    for suffix in [f".{name}" for name in items(site.value("yarn.resourcemanager.ha.rm-ids"))] if several else [""]:
        host = site.value(f"yarn.resourcemanager.hostname{suffix}", "localhost")
        address = site.value(f"yarn.resourcemanager.{key}{suffix}", host).replace("0.0.0.0", host)
        address = address.replace("${yarn.resourcemanager.hostname}", host).replace("0.0.0.0", "localhost")
        urls.append(f"{scheme}://{address}" if ":" in address else f"{scheme}://{address}:{port}")
    return urls


class ResourceManagers(NamedTuple):
    urls: Sequence[str]
    user: str
    """The user whose Kerberos ticket is used or, without Kerberos, whose name is sent as `user.name`."""
    ca_path: "str | None" = None

    def _negotiate(self, url: str) -> str:
        """Python's standard library has no SPNEGO. A ticket suits one host only, so redirects leak nothing."""
        require_ticket(self.user)
        trust = ["--cacert", self.ca_path] if self.ca_path else []
        options = ["--silent", "--show-error", "--fail", "--noproxy", "*", "--max-time", str(SECONDS), *trust]
        status, said = run_as(self.user, ["curl", *options, "--negotiate", "--user", ":", "--location-trusted", url])
        if status:
            raise OSError(said.strip())
        return said

    def _get(self, base: str, resource: str, query: str = "") -> "bytes | str":
        url = "{}/ws/v1/cluster/{}?{}user.name={}".format(base.rstrip("/"), resource, query, quote(self.user))
        try:
            headers = {"Accept": "application/json"}
            return pages.fetch(url, pages.JSON_LIMIT_MIB, SECONDS, headers=headers, ca_path=self.ca_path)
        except HTTPError as error:
            if error.code == 401 and "negotiate" in error.headers.get("WWW-Authenticate", "").lower():
                return self._negotiate(url)
            raise

    def _ask(self, urls: Iterable[str], resource: str, key: str, query: str = "") -> Any:
        """The first answer that has `key`. A standby redirects, or says in HTML that none is active."""
        failures = []
        for url in urls:
            try:
                answer = pages.decode(self._get(url, resource, query))
                # An empty listing is null, which differs from a page without the key.
                return pages.conform((answer[key] or {}) if key in answer else None, _ANSWERS[key], key)
            except (OSError, HTTPException) as error:
                failures.append(f"{url}: {error}")
            except ValueError as error:
                failures.append(f"{url}: not the answer of an active ResourceManager ({error})")
        cause = "No ResourceManager answers. {}.".format("; ".join(failures))
        remedy = "Check that it runs, and the role's resourcemanager_urls and ca_bundle settings."
        raise Refusal(Problem("scheduler_unreachable", cause, remedy))

    def require_all(self) -> None:
        """Standbys must answer too."""
        for url in self.urls:
            self._ask([url], "info", "clusterInfo")

    def nodes(self) -> "list[dict[str, Any]]":
        """One entry per host. A NodeManager that restarted on another port is listed twice, and the living one wins."""
        listed = self._ask(self.urls, "nodes", "nodes").get("node", [])
        ordered = sorted(listed, key=lambda node: (node["state"] in STATES, node.get("lastHealthUpdate", 0)))
        return list({node["nodeHostName"].lower(): node for node in ordered}.values())

    def jobs(self) -> "list[Job]":
        query = "states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING&"
        return [
            Job(app["id"], app["name"], app["user"], "running" if app["state"] == "RUNNING" else "waiting")
            for app in self._ask(self.urls, "apps", "apps", query).get("app", [])
        ]


def _amounts(entry: Mapping[str, Any], key: str) -> "dict[str, int]":
    listed = entry.get(key, {}).get("resourceInformations", {}).get("resourceInformation", [])
    return {item["name"]: item["value"] for item in listed}


def totals(entry: Mapping[str, Any]) -> "dict[str, int]":
    """What a node offers of each resource. Early releases give only the used and the available part."""
    used, free = _amounts(entry, "usedResource"), _amounts(entry, "availableResource")
    return _amounts(entry, "totalResource") or {name: used.get(name, 0) + free.get(name, 0) for name in free}


def as_node(entry: Mapping[str, Any], name: str) -> Node:
    total, used = totals(entry), _amounts(entry, "usedResource")
    state = STATES.get(entry["state"], "down")
    if state == "ready" and total.get("memory-mb") == CLOSED_MIB:
        state = "draining"
    # Under the calculator that counts only memory, a container may hold no core.
    cores_used = max(used.get("vcores", 0), entry.get("numContainers", 0))
    return Node(name, state, total.get("vcores", 0), cores_used, total.get(GPU, 0), used.get(GPU, 0))


def parse(entries: Sequence[Mapping[str, Any]], jobs: "list[Job]", aliases: Mapping[str, Sequence[str]]) -> Reading:
    """`aliases` gives, by inventory name, the names that YARN may know a host by."""
    known = [entry["nodeHostName"] for entry in entries]
    names = {match(others, known): name for name, others in aliases.items()}
    nodes = [as_node(entry, names.get(entry["nodeHostName"], entry["nodeHostName"])) for entry in entries]
    return Reading(NAME, sorted(nodes), jobs)


def await_gpus(
    managers: ResourceManagers,
    gpus: Mapping[str, "int | None"],
    aliases: Mapping[str, Sequence[str]],
    seconds: float,
    standbys: bool = False,
) -> Reading:
    """Wait until each node in `gpus` is up, with that many if a number is given. A ticket is not waited for."""
    names = {**{name: [name] for name in gpus}, **aliases}
    counts = {name: int(count) for name, count in gpus.items() if count is not None}

    def read() -> Reading:
        if standbys:
            managers.require_all()
        return parse(managers.nodes(), managers.jobs(), names)

    try:
        return wait_for_nodes(read, gpus, counts, REMEDY, 0)
    except Refusal as refusal:
        if not seconds or refusal.problems[0].code in ("no_kerberos_ticket", "unknown_user"):
            raise
    return wait_for_nodes(read, gpus, counts, REMEDY, seconds)
