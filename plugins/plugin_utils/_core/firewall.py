"""Closes ports to all but a cluster's hosts, as files and a unit for the `service` module.

The table is our own and only drops, so the host's other rules keep their effect. A daemon's unit should have
`Requires=` and `After=` on `unit_name(name)`, so that it never starts unguarded. A second unit loads the table
again whenever something else removes it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from ...module_utils._core import firewall
from ...module_utils._core.files import MARK
from .planning import Context, Needs, merged

NEEDS: Needs = {"firewall": {}}
NFT = "/usr/sbin/nft"


def unit_name(name: str) -> str:
    return f"gpufleet-{name}-firewall.service"


def packages(context: Context) -> list[str]:
    return [] if context.survey["firewall"]["nft"] else ["nftables"]


def members(context: Context, name: str, hosts: Iterable[str], leaving: Collection[str] = ()) -> dict[str, str]:
    """The hosts let in so far, updated with those of `hosts` that were surveyed. Only `leaving` are removed."""
    known = dict(context.survey["firewall"]["members"].get(name, {}))
    known.update({host: address for host in hosts if (address := context.peers.get(host, {}).get("address"))})
    return {host: address for host, address in known.items() if host not in leaving}


def removal(name: str) -> dict[str, list[str]]:
    """The `absent_paths` and `absent_units` that undo `guard`. List the guarded daemons' units first."""
    made = guard(name, [], {})
    return {
        "absent_paths": [item["path"] for item in made["files"]],
        "absent_units": [unit["name"] for unit in reversed(made["units"])],
    }


def _watcher(name: str, table: str, path: str) -> dict[str, list[dict[str, Any]]]:
    script = f"{firewall.FOLDER}/{name}-watch.sh"
    unit = f"""# {MARK}
[Unit]
Description=Restore the firewall of {name} when something removes it
PartOf={unit_name(name)}
After={unit_name(name)}
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/bash {script} {table} {path}
Restart=always
RestartSec=1

[Install]
WantedBy={unit_name(name)}
"""
    text = Path(__file__).with_name("firewall_watch.sh").read_text(encoding="utf-8")
    watcher = {"name": f"gpufleet-{name}-firewall-watch.service", "content": unit, "watches": [script]}
    return {"files": [{"path": script, "content": text}], "units": [{**watcher, "runs_no_jobs": True}]}


def guard(name: str, ports: Iterable[int | str], allowed: dict[str, str]) -> dict[str, list[dict[str, Any]]]:
    """`files` and `units` that open `ports` (numbers, or ranges such as "4040-4056") to `allowed` alone."""
    table, path = f"gpufleet_{name}", f"{firewall.FOLDER}/{name}.nft"
    unit = f"""# {MARK}
[Unit]
Description=Keep the ports of {name} within the cluster
After=nftables.service
Before=network-pre.target
Wants=network-pre.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart={NFT} -f {path}
ExecReload={NFT} -f {path}
ExecStop=-{NFT} delete table inet {table}

[Install]
WantedBy=multi-user.target
"""
    # The distribution's own unit empties the whole rule set whenever it loads.
    restore = f"# {MARK}\n[Service]\nExecStartPost=-{NFT} -f {path}\nExecReload=-{NFT} -f {path}\n"
    guarding = {
        "files": [
            {"path": path, "content": firewall.render(table, map(str, ports), allowed)},
            {"path": f"/etc/systemd/system/nftables.service.d/gpufleet-{name}.conf", "content": restore},
        ],
        "units": [
            {
                "name": unit_name(name),
                "content": unit,
                "watches": [path],
                "reload": True,
                "probe": [NFT, "list", "table", "inet", table],
            }
        ],
    }
    return merged(guarding, _watcher(name, table, path))
