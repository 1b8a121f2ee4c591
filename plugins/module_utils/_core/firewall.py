"""The format of a firewall table's file, which is also the record of the hosts that it lets in."""

import re
from typing import Iterable, Mapping
from urllib.parse import quote, unquote

from .files import MARK

FOLDER = "/etc/gpufleet/firewall"
MEMBER = re.compile(r"^\s*ip saddr ([\d./]+) accept # (\S+)$", re.MULTILINE)


def members_in(rules: str) -> "dict[str, str]":
    return {unquote(host): address for address, host in MEMBER.findall(rules)}


def ports_in(rules: str) -> "list[str]":
    return [port for listed in re.findall(r"tcp dport { (.*) }", rules) for port in listed.split(", ")]


def _disjoint(ports: Iterable[str]) -> "list[str]":
    """nft refuses a set whose ranges overlap. A range that touches no other keeps its place in the list."""
    ranges: list[tuple[int, int]] = []
    for port in ports:
        first, last = int(port.partition("-")[0]), int(port.rpartition("-")[2])
        for low, high in [(low, high) for low, high in ranges if low <= last and first <= high]:
            ranges.remove((low, high))
            first, last = min(first, low), max(last, high)
        ranges.append((first, last))
    return [str(first) if first == last else f"{first}-{last}" for first, last in ranges]


def render(table: str, ports: Iterable[str], members: Mapping[str, str]) -> str:
    """Rules that replace the table in one transaction, so that a reload never opens the ports."""
    accepted = "".join(f"    ip saddr {members[host]} accept # {quote(host, safe='')}\n" for host in sorted(members))
    return f"""# {MARK}
table inet {table}
delete table inet {table}
table inet {table} {{
  chain members {{
    iif lo accept
{accepted}    drop
  }}
  chain input {{
    type filter hook input priority -10; policy accept;
    tcp dport {{ {", ".join(_disjoint(ports))} }} tcp flags & (syn | ack) == syn jump members
  }}
}}
"""
