"""Where a cluster's instances go, and who may reach them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from ipaddress import ip_interface
from typing import NamedTuple

from ...module_utils._core.report import Change, Problem, Refusal
from .aws import Account, Stock
from .cluster import Instance, Resource, filters

SSH_PORT = 22
MEMBERS = "all traffic from members"


class Subnet(NamedTuple):
    id: str
    zone: str
    vpc: str


def read_cidrs(given: Sequence[str]) -> list[str]:
    def refuse(cause: str, remedy: str) -> Refusal:
        return Refusal(Problem("inventory_ssh_cidrs", f"ec2_cluster_ssh_cidrs {cause}.", remedy))

    if not given:
        raise refuse("is empty, so nobody could log in", "List your own address or your bastion's, as in 192.0.2.7/32.")
    networks = []
    for text in given:
        try:
            typed = ip_interface(text.strip())
        except ValueError:
            raise refuse(f"has {text[:80]!r}", "Give addresses or networks, such as 192.0.2.7/32.") from None
        if typed.ip != typed.network.network_address:
            raise refuse(f"has {typed}", f"Write {typed.ip} for that host, or {typed.network} for its whole network.")
        networks.append(str(typed.network))
    return list(dict.fromkeys(networks))


def find_subnets(account: Account, ids: Sequence[str], zone: str | None, present: Sequence[Instance]) -> list[Subnet]:
    """The candidates, in the order in which to try them. A cluster that has instances stays in their zone."""
    ids = [text.strip() for text in ids]
    own = [instance.raw for instance in present if instance.node] or [instance.raw for instance in present]
    # Instances that joined through tags lend their subnet too: members must share a VPC.
    wanted = ids or [raw["SubnetId"] for raw in own[:1]]
    chosen = filters({"subnet-id": wanted} if wanted else {"default-for-az": ["true"]})
    described = account.search("describe_subnets", "Subnets[]", Filters=chosen)
    found = [Subnet(item["SubnetId"], item["AvailabilityZone"], item["VpcId"]) for item in described]

    def refuse(cause: str, remedy: str = "Correct ec2_cluster_subnets.") -> Refusal:
        return Refusal(Problem("inventory_subnets", cause, remedy))

    if unknown := set(ids) - {subnet.id for subnet in found}:
        raise refuse(f"{account.region} has no subnet {', '.join(sorted(unknown))}.")
    if not found:
        raise refuse(f"{account.region} has no default VPC.", "Name your subnets in ec2_cluster_subnets.")
    if len(vpcs := {subnet.vpc for subnet in found} | {raw["VpcId"] for raw in own[:1]}) > 1:
        raise refuse(f"The cluster would span the VPCs {', '.join(sorted(vpcs))}.")
    zones = {raw["Placement"]["AvailabilityZone"] for raw in own[:1]} | ({zone.strip()} if zone else set())
    if not (usable := [subnet for subnet in found if zones <= {subnet.zone}]):
        remedy = "A cluster lives in one zone. Correct ec2_cluster_zone or ec2_cluster_subnets."
        raise refuse(f"No subnet suits {' and '.join(sorted(zones))}.", remedy)
    return sorted(usable, key=lambda subnet: (ids.index(subnet.id) if ids else 0, subnet.zone))


def _rules(group: Resource) -> set[str]:
    found = set()
    for rule in group["IpPermissions"]:
        ports = (rule["IpProtocol"], rule.get("FromPort"), rule.get("ToPort"))
        what = "SSH" if ports == ("tcp", SSH_PORT, SSH_PORT) else "{} {}-{}".format(*ports)
        sources = [
            *(item["CidrIp"] for item in rule.get("IpRanges", ())),
            *(item["CidrIpv6"] for item in rule.get("Ipv6Ranges", ())),
            *(item["PrefixListId"] for item in rule.get("PrefixListIds", ())),
            *(item["GroupId"].replace(group["GroupId"], "members") for item in rule.get("UserIdGroupPairs", ())),
        ]
        found |= {f"{'all traffic' if ports[0] == '-1' else what} from {source}" for source in sources}
    return found


class SecurityGroup:
    """Members reach each other, SSH comes from `cidrs`, and any other rule goes."""

    def __init__(self, account: Account, vpc: str, cidrs: Collection[str]) -> None:
        self._account, self._vpc, self._cidrs = account, vpc, cidrs
        self._found = self._find()
        name = f"security group {account.resource_name}"
        if self._found:
            account.claim(name, self._found)
        have = _rules(self._found) if self._found else set()
        want = {MEMBERS, *(f"SSH from {cidr}" for cidr in cidrs)}
        self.changes = [] if self._found else [Change(name, None, "present")]
        self.changes += [Change(rule, None, "allowed") for rule in sorted(want - have)]
        self.changes += [Change(rule, "allowed", None) for rule in sorted(have - want)]

    def _find(self) -> Resource | None:
        wanted = filters({"group-name": [self._account.resource_name], "vpc-id": [self._vpc]})
        return next(iter(self._account.search("describe_security_groups", "SecurityGroups[]", Filters=wanted)), None)

    def converge(self, stock: Stock) -> str:
        """Returns the group's id."""
        name = self._account.resource_name
        if self.changes:
            ssh = [
                {"proto": "tcp", "ports": [SSH_PORT], "cidr_ipv6" if ":" in cidr else "cidr_ip": cidr}
                for cidr in self._cidrs
            ]
            group = {
                "name": name,
                "description": f"Members of the cluster {self._account.cluster}",
                "vpc_id": self._vpc,
            }
            rules = {"rules": [{"proto": "all", "group_name": name}, *ssh], "purge_rules_egress": False}
            stock("ec2_security_group", {**group, **rules, "tags": self._account.mark, "purge_tags": False})
        rounds = self._account.rounds(f"the security group {name} shows")
        while self._found is None:
            next(rounds)
            self._found = self._find()
        return str(self._found["GroupId"])
