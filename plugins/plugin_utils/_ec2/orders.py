"""Everything that is looked up and checked before the first instance is launched."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from ...module_utils._core.report import Change, Problem, Refusal
from .._core.targets import Targets
from . import machines, suitability
from .aws import Account
from .cluster import ACTIVE, IMAGE, Instance
from .images import Image, canonical, find_image
from .machines import Machine
from .network import Subnet
from .nodes import Difference, Node

ROOT_GB = {False: 40, True: 100}
"""Without and with a GPU. A CUDA runfile, its unpacked copy and the toolkit take 25 GB together."""
FREE_GB = 30


@dataclass(frozen=True)
class Choice:
    """One way to fill an order."""

    machine: Machine
    image: Image
    user: str
    root_gb: int
    zones: frozenset[str]


@dataclass(frozen=True)
class Order:
    node: Node
    count: int
    choices: Sequence[Choice]
    """The most wanted first."""

    def change(self, choice: Choice, zone: str | None = None) -> Change:
        kind = f"{self.count} x {choice.machine.type}{' spot' if self.node.spot else ''}"
        details = [kind, choice.image.name, f"{choice.root_gb} GB", *([zone] if zone else [])]
        return Change(f"new instances of {self.node.name}", None, ", ".join(details))


def _choice(node: Node, machine: Machine, image: Image, zones: frozenset[str]) -> Choice:
    def refuse(cause: str, remedy: str) -> Refusal:
        return Refusal(Problem("inventory_image", f"For {node.name}, the image {image.name} {cause}.", remedy))

    if image.architecture != machine.architecture:
        raise refuse(f"is for {image.architecture}, and {machine.type} is {machine.architecture}", "Choose another.")
    if not (user := node.user or image.user):
        raise refuse("does not tell its login name", "Set ec2_cluster_user, or the item's user.")
    if node.root_gb and node.root_gb < image.root_gb:
        raise refuse(f"needs {image.root_gb} GB, but root_gb is {node.root_gb}", "Raise it, or leave it out.")
    return Choice(machine, image, user, node.root_gb or max(ROOT_GB[machine.has_gpu], image.root_gb + FREE_GB), zones)


def _image_of_peers(node: Node, name: str, machine: Machine, kept: Sequence[Instance]) -> str | None:
    alike = (
        instance.raw["ImageId"]
        for instance in reversed(kept)
        if (instance.node, instance.tags.get(IMAGE), instance.raw["Architecture"])
        == (node.name, name, machine.architecture)
    )
    return next(alike, None)


def _orders(account: Account, nodes: Sequence[Node], difference: Difference, zones: frozenset[str]) -> list[Order]:
    types = {name for node in nodes for name in node.types}
    known: Mapping[str, Machine] = machines.describe(account, types)
    offered = machines.offerings(account, types)
    image = cache(partial(find_image, account))
    orders = []
    for node in nodes:
        name, choices = canonical(node.image), []
        for machine in (known[kind] for kind in node.types if kind in known):
            if where := frozenset(zone for zone in zones if (zone, machine.type) in offered):
                found = image(name, machine.architecture, _image_of_peers(node, name, machine, difference.kept))
                choices.append(_choice(node, machine, found, where))
        if not choices:
            place = ", ".join(sorted(zones)) if known.keys() & node.types else account.region
            cause = f"{' or '.join(node.types)}, which {node.name} asks for, is not offered in {place}."
            raise Refusal(
                Problem("ec2_type_not_offered", cause, "Check the spelling, or choose another type or place.")
            )
        orders.append(Order(node, difference.missing[node.name], choices))
    if not any(all(any(zone in choice.zones for choice in order.choices) for order in orders) for zone in zones):
        cause = f"No one zone of {account.region} offers a type for every item of ec2_cluster_nodes."
        raise Refusal(Problem("ec2_type_not_offered", cause, "Add alternative_types, or choose another region."))
    return orders


def prepare(
    account: Account,
    nodes: Sequence[Node],
    difference: Difference,
    subnets: Sequence[Subnet],
    targets: Targets,
    variables_of: suitability.VariablesOf,
) -> tuple[list[Order], list[Problem]]:
    """The orders for the missing instances, and warnings. Refuses what would not launch, or not work."""
    lacking = [node for node in nodes if node.name in difference.missing]
    if not lacking:
        return [], []
    orders = _orders(account, lacking, difference, frozenset(subnet.zone for subnet in subnets))
    kinds = [(order.node, choice.machine, choice.image) for order in orders for choice in order.choices]
    warnings = suitability.check(kinds, targets, variables_of)

    needed = machines.vcpus((order.choices[0].machine, order.node.spot, order.count) for order in orders)
    if asleep := [instance for instance in difference.kept if instance.state not in ACTIVE]:
        known = machines.describe(account, {instance.type for instance in asleep})
        needed += machines.vcpus((known[instance.type], instance.spot, 1) for instance in asleep)
    warnings += machines.check_quotas(account, needed, {instance.id for instance in difference.surplus})
    # GPUs are what a zone runs out of, so they go first: then there is nothing to undo.
    return sorted(orders, key=lambda order: not order.choices[0].machine.has_gpu), warnings
