"""Fills all orders in one zone, or none."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from string import ascii_lowercase
from typing import Any, NamedTuple

from ...module_utils._core.report import Change, Problem, Refusal
from . import cluster, power
from .aws import NO_CAPACITY, Account, ClientError, code_of, not_yet_known
from .cluster import Tags, tagging
from .machines import OVER_QUOTA, how_to_raise, quota_of
from .network import Subnet
from .nodes import Node
from .orders import Choice, Order


class OverQuota(Refusal):
    """No other zone or type is tried: a quota holds for the region, and for a whole class of types."""


class Batch(NamedTuple):
    ids: list[str]
    change: Change


def changeable_tags(node: Node) -> Tags:
    """The tags that follow the inventory after the launch."""
    return {**{key: str(value) for key, value in node.tags.items()}, cluster.GROUPS: ",".join(node.groups)}


def _disk(device: str, size: int) -> dict[str, Any]:
    return {
        "DeviceName": device,
        "Ebs": {"VolumeSize": size, "VolumeType": "gp3", "Encrypted": True, "DeleteOnTermination": True},
    }


@dataclass
class Launcher:
    account: Account
    group_id: str
    profile: str | None
    private: bool
    user_data: Callable[[str, int], str]
    """Given the login name and the number of instance-store disks."""
    _lacking: dict[tuple[Subnet, str, str], str] = field(default_factory=dict)
    """Subnet, item and type -> what EC2 said."""

    def fill(self, orders: Sequence[Order], subnets: Sequence[Subnet]) -> list[Batch]:
        """Tries every zone with the first types, then every zone again with one more alternative, and so on."""
        for depth in range(1, max(len(order.choices) for order in orders) + 1):
            for subnet in subnets:
                if batches := self._fill_in(subnet, orders, depth):
                    return batches
        tried = "; ".join(f"{kind} in {subnet.zone}: {said}" for (subnet, _, kind), said in self._lacking.items())
        remedy = "Nothing new is running. Try later, or add alternative_types, or choose another region."
        raise Refusal(Problem("ec2_no_capacity", f"EC2 cannot supply the instances ({tried}).", remedy))

    def _fill_in(self, subnet: Subnet, orders: Sequence[Order], depth: int) -> list[Batch]:
        options = [
            [
                choice
                for choice in order.choices[:depth]
                if subnet.zone in choice.zones and (subnet, order.node.name, choice.machine.type) not in self._lacking
            ]
            for order in orders
        ]
        if not all(options):
            return []
        batches: list[Batch] = []
        try:
            for order, choices in zip(orders, options, strict=True):
                batch = next(filter(None, (self._launch(subnet, order, choice) for choice in choices)), None)
                if batch is None:
                    break
                batches.append(batch)
            else:
                return batches
        except (ClientError, OverQuota):
            self._undo(batches)
            raise
        self._undo(batches)
        return []

    def _undo(self, batches: Sequence[Batch]) -> None:
        """Half a cluster is of no use, and costs money."""
        power.terminate(self.account, [instance_id for batch in batches for instance_id in batch.ids])

    def _launch(self, subnet: Subnet, order: Order, choice: Choice) -> Batch | None:
        kind = choice.machine.type
        try:
            # boto3 adds a client token and keeps it through its own retries, so a lost answer launches nothing more.
            call = partial(self.account.ec2.run_instances, **self._request(subnet, order, choice))
            launched = self.account.eventually(call, not_yet_known)["Instances"]
        except ClientError as error:
            code = code_of(error)
            if code in OVER_QUOTA:
                remedy = how_to_raise(quota_of(kind, order.node.spot), self.account.region)
                cause = f"{order.count} x {kind} would exceed a quota ({code})."
                raise OverQuota(Problem("ec2_quota", cause, remedy)) from error
            if code not in NO_CAPACITY:
                raise
            self._lacking[subnet, order.node.name, kind] = code
            return None
        return Batch([item["InstanceId"] for item in launched], order.change(choice, subnet.zone))

    def _request(self, subnet: Subnet, order: Order, choice: Choice) -> dict[str, Any]:
        node, disks = order.node, choice.machine.scratch_disks
        tags = {
            "Name": f"{self.account.cluster}-{node.name}",
            **changeable_tags(node),
            **self.account.mark,
            cluster.NODE: node.name,
            cluster.USER: choice.user,
            cluster.IMAGE: choice.image.name,
            cluster.SCRATCH: str(disks),
            cluster.CREATED: cluster.now(),
        }
        interface = {"DeviceIndex": 0, "SubnetId": subnet.id, "Groups": [self.group_id], "DeleteOnTermination": True}
        extra = zip(ascii_lowercase[5:], node.volumes_gb, strict=False)
        request = {
            "ImageId": choice.image.id,
            "InstanceType": choice.machine.type,
            "MinCount": order.count,
            "MaxCount": order.count,
            "KeyName": self.account.resource_name,
            "NetworkInterfaces": [{**interface, **({"AssociatePublicIpAddress": False} if self.private else {})}],
            "BlockDeviceMappings": [
                _disk(choice.image.root_device, choice.root_gb),
                *(_disk(f"/dev/sd{letter}", size) for letter, size in extra),
            ],
            "MetadataOptions": {"HttpTokens": "required", "HttpEndpoint": "enabled"},
            "UserData": self.user_data(choice.user, disks),
            "TagSpecifications": tagging(tags, "instance", "volume"),
        }
        if node.spot:
            # A persistent request would launch a new instance whenever ours ends, even after `down`.
            request["InstanceMarketOptions"] = {"MarketType": "spot", "SpotOptions": {"SpotInstanceType": "one-time"}}
        else:
            request["InstanceInitiatedShutdownBehavior"] = "stop"
        if self.profile:
            request["IamInstanceProfile"] = {"Name": self.profile}
        return request
