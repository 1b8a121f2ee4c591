"""Which address a host's daemons use, and how a user reaches them."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from ipaddress import IPv4Address, IPv4Network
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .planning import Context

PRIVATE = tuple(map(IPv4Network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10")))
# Every host has the same address on these, and no other host reaches it.
HOST_ONLY = ("docker", "br-", "virbr", "lxcbr", "lxdbr", "podman", "cni", "flannel")


def choose_address(interfaces: Sequence[Mapping[str, str]], wanted: str | None, ssh_host: str) -> str | None:
    """`gpufleet_address`, else the private address that Ansible connects to, else the first private one."""
    if wanted:
        try:
            return str(IPv4Address(wanted.strip()))
        except ValueError:
            cause = f"gpufleet_address is {wanted!r}, which is not an IPv4 address."
            raise Refusal(Problem("inventory_address", cause, "Give an address such as 10.0.0.5.")) from None
    private = [
        item["address"]
        for item in interfaces
        if not item["name"].startswith(HOST_ONLY) and any(IPv4Address(item["address"]) in net for net in PRIVATE)
    ]
    return ssh_host if ssh_host in private else next(iter(private), None)


def address_of(context: Context, host: str) -> str:
    if host not in context.peers:
        raise Refusal(Problem("peer_unreachable", f"{host} could not be surveyed.", "Make it reachable and run again."))
    address: str | None = context.peers[host]["address"]
    if address is None:
        raise Refusal(
            Problem(
                "no_private_address",
                f"{host} has no private IPv4 address.",
                "Set gpufleet_address for it to the address that its daemons may listen on.",
            )
        )
    return address


def ssh_command(ssh_host: str, variable: Callable[[str], Any]) -> list[str]:
    """The command with which a user logs in to a host as Ansible does."""
    flags = {
        "-p": variable("ansible_port"),
        "-i": variable("ansible_ssh_private_key_file") or variable("ansible_private_key_file"),
        "-l": variable("ansible_user"),
    }
    options = [str(word) for flag, value in flags.items() if value for word in (flag, value)]
    return ["ssh", *shlex.split(variable("ansible_ssh_common_args") or ""), *options, ssh_host]


def tunnel_note(context: Context, title: str, url: str) -> str:
    """How to see a page on this host that only the cluster can reach, and the pages that it links to."""
    program, *rest = context.survey["ssh"]
    command = shlex.join([program, "-N", "-D", "1080", *rest])
    return f"{title}: run `{command}`, set your browser's SOCKS proxy to localhost:1080, and open {url}"
