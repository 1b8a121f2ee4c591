"""Reads `ec2_cluster_nodes`, and compares it with the instances that exist. Pure."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Settings
from .._core.targets import Targets, shape_problems
from .cluster import GROUP_NAME, PREFIX, USER_NAME, Instance, Tags, checked_name, split_groups

MOST_INSTANCES = 1000
MOST_VOLUMES = 11
MOST_TAGS = 40
LARGEST_VOLUME_GB = 65536
LONGEST_TAG = 256


@dataclass(frozen=True)
class Node:
    """An item of `ec2_cluster_nodes`."""

    name: str
    count: int
    types: tuple[str, ...]
    """The wanted type, then its alternatives."""
    groups: tuple[str, ...]
    image: str
    user: str | None = None
    spot: bool = False
    root_gb: int | None = None
    volumes_gb: tuple[int, ...] = ()
    tags: Tags = field(default_factory=dict)


@dataclass(frozen=True)
class Difference:
    missing: Mapping[str, int]
    """How many instances each item lacks, if any."""
    surplus: Sequence[Instance]
    kept: Sequence[Instance]
    """Those that joined through tags are among them."""


def _node(item: Mapping[str, Any], settings: Settings) -> Node:
    types = (text.strip().lower() for text in (item["instance_type"], *(item["alternative_types"] or ())))
    return Node(
        name=checked_name("The name of an item of ec2_cluster_nodes", item["name"]),
        count=item["count"],
        types=tuple(dict.fromkeys(types)),
        groups=split_groups(",".join(item["groups"] or ())),
        image=(item["image"] or settings["ec2_cluster_image"]).strip(),
        user=item["user"] or settings["ec2_cluster_user"],
        spot=bool(item["spot"]),
        root_gb=item["root_gb"],
        volumes_gb=tuple(item["volumes_gb"] or ()),
        tags={**settings["ec2_cluster_tags"], **(item["tags"] or {})},
    )


def _group_faults(node: Node, targets: Targets) -> Iterator[tuple[str, str]]:
    known = {group for target in targets.values() for group in target["groups"]}
    for group in node.groups:
        meant = group.lower().replace("-", "_").removesuffix("s")
        if group not in known and meant in known:
            yield f"has the group {group}", f"Write {meant}."
        elif not GROUP_NAME.fullmatch(group) or group in ("all", "ungrouped"):
            yield f"has the group {group!r}", "Give names of letters, digits and underscores, and not Ansible's own."
    if len(",".join(node.groups)) > LONGEST_TAG:
        yield "has more groups than a tag can hold", f"Keep them within {LONGEST_TAG} characters."


def _tag_faults(node: Node) -> Iterator[tuple[str, str]]:
    if len(node.tags) > MOST_TAGS:
        yield f"has {len(node.tags)} tags", f"Give at most {MOST_TAGS}."
    for key, value in node.tags.items():
        if str(key).lower().startswith((PREFIX, "aws:")):
            yield f"has the tag {key}", f"Tags that start with {PREFIX} or aws: are reserved."
        # YAML has made 1.1 of 1.10, and True of yes.
        elif not isinstance(key, str) or isinstance(value, bool) or not isinstance(value, (str, int)):
            yield f"has the tag {key}: {value}, which is not text", "Put it in quotes."


def _faults(node: Node) -> Iterator[tuple[str, str]]:
    if node.count is None or node.count < 0:
        yield f"has the count {node.count}", "Give 0 or more."
    for name in node.types:
        if not re.fullmatch(r"[a-z0-9-]+\.[a-z0-9-]+", name):
            yield f"has the instance type {name!r}", "Give a family and a size, such as g5.xlarge."
    if node.user and not USER_NAME.fullmatch(node.user):
        yield f"has the user {node.user!r}", "Give the image's login name, such as ubuntu."
    if len(node.volumes_gb) > MOST_VOLUMES:
        yield f"has {len(node.volumes_gb)} volumes", f"Give at most {MOST_VOLUMES}."
    for size in (node.root_gb, *node.volumes_gb):
        if size is not None and not 1 <= size <= LARGEST_VOLUME_GB:
            yield f"has a volume of {size} GB", f"Give 1 to {LARGEST_VOLUME_GB}."


def read_nodes(settings: Settings, targets: Targets) -> list[Node]:
    nodes = [_node(item, settings) for item in settings["ec2_cluster_nodes"]]
    problems = [
        Problem("inventory_nodes", f"In ec2_cluster_nodes, {node.name} {fault}.", remedy)
        for node in nodes
        for fault, remedy in (*_faults(node), *_group_faults(node, targets), *_tag_faults(node))
    ]
    for name, uses in Counter(node.name for node in nodes).items():
        if uses > 1:
            cause = f"{uses} items of ec2_cluster_nodes are named {name}."
            problems.append(Problem("inventory_nodes", cause, "Give each its own name."))
    if (total := sum(node.count or 0 for node in nodes)) > MOST_INSTANCES:
        cause = f"ec2_cluster_nodes asks for {total} instances."
        problems.append(Problem("inventory_nodes", cause, f"A cluster has at most {MOST_INSTANCES}."))
    if problems:
        raise Refusal(*problems)
    return nodes


def head_groups(targets: Targets) -> set[str]:
    return {group for target in targets.values() for group in target.get("single", ())}


def compare(nodes: Sequence[Node], instances: Sequence[Instance], targets: Targets) -> Difference:
    """`instances` come oldest first. Only its tag ties one to an item: neither its image nor its type does."""
    heads = head_groups(targets)
    room = {node.name: node.count for node in nodes}
    kept: list[Instance] = []
    surplus: list[Instance] = []
    for instance in sorted(instances, key=lambda instance: heads.isdisjoint(instance.groups)):
        if instance.node is None:
            kept.append(instance)
        elif room.get(instance.node, 0) > 0:
            room[instance.node] -= 1
            kept.append(instance)
        else:
            surplus.append(instance)

    problems = [
        Problem(
            "ec2_master_removal",
            f"ec2_cluster_nodes no longer has room for {instance.name}, which is in {group}.",
            f"Put back the item {instance.node} with its count. Only `gpufleet down` terminates a master.",
        )
        for instance in surplus
        for group in heads.intersection(instance.groups)
    ]
    if problems := problems or list(shape_problems(targets, _future_groups(nodes, kept))):
        raise Refusal(*problems)
    return Difference({name: count for name, count in room.items() if count}, surplus, kept)


def _future_groups(nodes: Sequence[Node], kept: Sequence[Instance]) -> dict[str, list[str]]:
    members = [(instance.name, instance.groups) for instance in kept if instance.node is None]
    members += [(f"{node.name} {place + 1}", node.groups) for node in nodes for place in range(node.count)]
    groups: dict[str, list[str]] = {}
    for name, listed in members:
        for group in listed:
            groups.setdefault(group, []).append(name)
    return groups
