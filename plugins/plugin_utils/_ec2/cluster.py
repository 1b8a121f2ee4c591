"""What names a cluster on EC2, and what its tags say about an instance."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from ...module_utils._core.report import Problem, Refusal

PREFIX = "gpufleet:"
CLUSTER = f"{PREFIX}cluster"
NODE = f"{PREFIX}node"
GROUPS = f"{PREFIX}groups"
USER = f"{PREFIX}user"
IMAGE = f"{PREFIX}image"
SCRATCH = f"{PREFIX}scratch"
CREATED = f"{PREFIX}created"

ACTIVE = ("pending", "running")
LIVE = (*ACTIVE, "stopping", "stopped")
LONGEST_NAME = 32
GROUP_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
USER_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")

Tags = Mapping[str, str]
Resource = Mapping[str, Any]
"""Something as the AWS API describes it."""


def checked_name(what: str, name: object, code: str = "inventory_name") -> str:
    """A name that is safe in a tag filter, where `*` and `?` are wildcards, and in a path."""
    text = "" if name is None else str(name).strip()
    if not re.fullmatch(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LONGEST_NAME - 1}}}", text):
        cause = f"{what} is {text[:80]!r}." if text else f"{what} is empty."
        raise Refusal(Problem(code, cause, f"Give up to {LONGEST_NAME} letters, digits, hyphens and underscores."))
    return text


def cluster_name(name: object) -> str:
    return checked_name("The cluster's name (`cluster` in aws_ec2.yml)", name, "inventory_cluster_name")


def tags_of(resource: Resource) -> Tags:
    return {tag["Key"]: tag["Value"] for tag in resource.get("Tags") or ()}


def tag_list(tags: Tags) -> list[dict[str, str]]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def tagging(tags: Tags, *kinds: str) -> list[dict[str, Any]]:
    """Tags that are set by the call that creates a resource, so that no interruption leaves it unmarked."""
    return [{"ResourceType": kind, "Tags": tag_list(tags)} for kind in kinds]


def filters(values: Mapping[str, Iterable[str]]) -> list[dict[str, Any]]:
    return [{"Name": name, "Values": list(wanted)} for name, wanted in values.items()]


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")


def split_groups(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s,;]+", text)))


def scratch_folders(disks: int) -> list[str]:
    """Where roles/ec2_cluster/files/scratch.sh mounts instance storage."""
    return [f"/scratch/{number}" for number in range(disks)]


@dataclass(frozen=True)
class Instance:
    raw: Resource

    @property
    def id(self) -> str:
        return str(self.raw["InstanceId"])

    @property
    def type(self) -> str:
        return str(self.raw["InstanceType"])

    @property
    def state(self) -> str:
        return str(self.raw["State"]["Name"])

    @property
    def spot(self) -> bool:
        return self.raw.get("InstanceLifecycle") == "spot"

    @property
    def tags(self) -> Tags:
        return tags_of(self.raw)

    @property
    def node(self) -> str | None:
        """Its item in `ec2_cluster_nodes`. None for an instance that joined through tags."""
        return self.tags.get(NODE) or None

    @property
    def groups(self) -> tuple[str, ...]:
        return split_groups(self.tags.get(GROUPS, ""))

    @property
    def user(self) -> str | None:
        user = self.tags.get(USER, "").strip()
        return user if USER_NAME.fullmatch(user) else None

    @property
    def scratch_disks(self) -> int:
        text = self.tags.get(SCRATCH, "")
        return int(text) if re.fullmatch(r"[0-9]{1,2}", text) else 0

    @property
    def name(self) -> str:
        """Its name in the inventory and in ssh_config. Whoever may tag instances chooses the label."""
        label = re.sub(r"[^A-Za-z0-9_-]", "", self.node or next(iter(self.groups), "")).lstrip("-")
        return f"{label or 'host'}-{self.id}"

    @property
    def birth(self) -> tuple[str, int, str]:
        """Sorts the oldest first. EC2's own launch time moves at every start."""
        return self.tags.get(CREATED, ""), self.raw.get("AmiLaunchIndex", 0), self.id

    @property
    def label(self) -> str:
        return f"instance {self.name} ({self.type})"
