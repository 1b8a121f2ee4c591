"""Closes ports to all but a cluster's hosts, as files and a unit for the `service` module.

The table is our own and only drops, so the host's other rules keep their effect. A daemon's unit should have
`Requires=` and `After=` on `unit_name(name)`, so that it never starts unguarded. A second unit loads the table
again whenever something else removes it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Any

from ...module_utils._core import firewall
from .planning import Context, Needs, Peers
from .rendering import render

NEEDS: Needs = {"firewall": {}}
NFT = "/usr/sbin/nft"


def unit_name(name: str) -> str:
    return f"gpufleet-{name}-firewall.service"


def packages(context: Context) -> list[str]:
    return [] if context.survey["firewall"]["nft"] else ["nftables"]


def _updated(peers: Peers, known: Mapping[str, str], hosts: Iterable[str], leaving: Collection[str]) -> dict[str, str]:
    surveyed = {host: address for host in hosts if (address := peers.get(host, {}).get("address"))}
    gone = set(leaving)
    return {host: address for host, address in {**known, **surveyed}.items() if host not in gone}


def members(context: Context, name: str, hosts: list[str], leaving: Collection[str] = ()) -> dict[str, str]:
    """The hosts let in so far, updated with those of `hosts` that were surveyed. Only `leaving` are removed."""
    return context.once(_updated, context.survey["firewall"]["members"].get(name, {}), hosts, leaving)


@cache
def _parts(name: str) -> tuple[str, list[dict[str, Any]], list[dict[str, Any]]]:
    """The path of the rules, the other files, and the units."""
    rules, script = f"{firewall.FOLDER}/{name}.nft", f"{firewall.FOLDER}/{name}-watch.sh"
    table, unit = f"gpufleet_{name}", unit_name(name)

    def text(template: str) -> str:
        return render("", template, name=name, table=table, unit=unit, rules=rules, script=script, nft=NFT)

    files = [
        {
            "path": f"/etc/systemd/system/nftables.service.d/gpufleet-{name}.conf",
            "content": text("nftables-drop-in.conf"),
        },
        {"path": script, "content": text("firewall-watch.sh")},
    ]
    probe = [NFT, "list", "table", "inet", table]
    loader = {"name": unit, "content": text("firewall.service"), "watches": [rules], "reload": True, "probe": probe}
    watcher = {"name": f"gpufleet-{name}-firewall-watch.service", "content": text("firewall-watch.service")}
    return rules, files, [loader, {**watcher, "watches": [script], "runs_no_jobs": True}]


def _rules(peers: Peers, name: str, ports: Iterable[str], allowed: Mapping[str, str]) -> str:
    return firewall.render(f"gpufleet_{name}", ports, allowed)


def guard(context: Context, name: str, ports: Iterable[int | str], allowed: dict[str, str]) -> dict[str, Any]:
    """`files` and `units` that open `ports` (numbers, or ranges such as "4040-4056") to `allowed` alone."""
    rules, files, units = _parts(name)
    content = context.once(_rules, name, tuple(map(str, ports)), allowed)
    return {"files": [{"path": rules, "content": content}, *files], "units": units}


def removal(name: str) -> dict[str, list[str]]:
    """The `absent_paths` and `absent_units` that undo `guard`. List the guarded daemons' units first."""
    rules, files, units = _parts(name)
    return {
        "absent_paths": [rules, *(file["path"] for file in files)],
        "absent_units": [unit["name"] for unit in reversed(units)],
    }


def managed_needs(name: str) -> Needs:
    made, (loader, _) = removal(name), _parts(name)[2]
    probes = {loader["name"]: loader["probe"]}
    return {"managed": {"paths": made["absent_paths"], "units": made["absent_units"], "probes": probes}}
