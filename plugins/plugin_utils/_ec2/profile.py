"""The instance profile that lets a cluster use some S3 buckets, and nothing else."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from ...module_utils._core.report import Change, Problem, Refusal
from .aws import Account, Stock, not_yet_known, tolerating
from .cluster import Instance, Resource

POLICY = "s3"
ABSENT = "NoSuchEntity"
READ = ["s3:GetBucketLocation", "s3:GetObject", "s3:ListBucket"]
WRITE = [
    "s3:AbortMultipartUpload",
    "s3:DeleteObject",
    "s3:ListBucketMultipartUploads",
    "s3:ListMultipartUploadParts",
    "s3:PutObject",
]


def read_buckets(given: Sequence[str]) -> list[str]:
    names = [re.sub(r"^s3a?://", "", text.strip()).rstrip("/") for text in given]
    for name in names:
        if not re.fullmatch(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", name):
            cause = f"{name[:80]!r} is not an S3 bucket's name."
            raise Refusal(Problem("inventory_bucket", cause, "Name whole buckets, without a path or a wildcard."))
    return sorted(set(names))


def _document(*statements: dict[str, Any]) -> dict[str, Any]:
    return {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **item} for item in statements]}


class Profile:
    """A role, its one policy and an instance profile, all of one name."""

    def __init__(self, account: Account, readable: Sequence[str] = (), writable: Sequence[str] = ()) -> None:
        self._account, self._readable, self._writable = account, readable, writable
        self.wanted = bool(readable or writable)
        self.name = f"{account.resource_name}-{account.region}"  # IAM's names hold in all regions.

    @property
    def _iam(self) -> Any:
        return self._account.client("iam")

    @cached_property
    def role(self) -> Resource | None:
        return self._read("get_role", "Role", RoleName=self.name)

    @cached_property
    def profile(self) -> Resource | None:
        return self._read("get_instance_profile", "InstanceProfile", InstanceProfileName=self.name)

    @cached_property
    def _granted(self) -> Resource | None:
        return self._read("get_role_policy", "PolicyDocument", RoleName=self.name, PolicyName=POLICY)

    def _read(self, operation: str, key: str, **arguments: str) -> Resource | None:
        with tolerating(ABSENT):
            found: Resource = getattr(self._iam, operation)(**arguments)[key]
            return found
        return None

    @property
    def _policy(self) -> Resource | None:
        def on(buckets: Sequence[str]) -> list[str]:
            partition = self._account.ec2.meta.partition
            return [f"arn:{partition}:s3:::{bucket}{objects}" for bucket in buckets for objects in ("", "/*")]

        grants = ((READ, self._readable), (READ + WRITE, self._writable))
        statements = [{"Action": actions, "Resource": on(buckets)} for actions, buckets in grants if buckets]
        return _document(*statements) if statements else None

    def worn_by(self, instance: Instance) -> bool:
        return bool(instance.raw.get("IamInstanceProfile", {}).get("Arn", "").endswith(f"/{self.name}"))

    def _bare(self, instances: Sequence[Instance]) -> list[Instance]:
        return [item for item in instances if self.wanted and item.node and "IamInstanceProfile" not in item.raw]

    def changes(self, instances: Sequence[Instance]) -> list[Change]:
        """A cluster that never had buckets needs no right to read IAM."""
        if not self.wanted and not any(map(self.worn_by, instances)):
            return []
        for what, found in (("IAM role", self.role), ("instance profile", self.profile)):
            if found:
                self._account.claim(f"{what} {self.name}", found)
        changes = []
        if self.wanted and not (self.profile and self.profile["Roles"]):
            changes.append(Change(f"instance profile {self.name}", None, "present"))
        if self._granted != self._policy:
            grants = [*(f"read {name}" for name in self._readable), *(f"write {name}" for name in self._writable)]
            changes.append(Change("S3 access", "other buckets" if self._granted else None, ", ".join(grants) or None))
        return changes + [Change(f"profile of {item.name}", None, self.name) for item in self._bare(instances)]

    def converge(self, stock: Stock) -> None:
        named = {"name": self.name, "tags": self._account.mark, "purge_tags": False}
        if self.wanted and not self.role:
            trust = _document({"Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}})
            role = {"assume_role_policy_document": json.dumps(trust), "create_instance_profile": False}
            stock("iam_role", {**named, **role})
        if self._granted != self._policy:
            content = {"policy_json": json.dumps(self._policy)} if self.wanted else {"state": "absent"}
            stock("iam_policy", {"iam_type": "role", "iam_name": self.name, "policy_name": POLICY, **content})
        if self.wanted and not (self.profile and self.profile["Roles"]):
            stock("iam_instance_profile", {**named, "role": self.name})

    def attach(self, instances: Sequence[Instance]) -> None:
        """To those that were launched before the first bucket was named."""
        associate = partial(self._account.ec2.associate_iam_instance_profile, IamInstanceProfile={"Name": self.name})
        for instance in self._bare(instances):
            self._account.eventually(partial(associate, InstanceId=instance.id), not_yet_known)

    def remove(self) -> None:
        if self.profile and self._account.owns(self.profile):
            for role in self.profile["Roles"]:
                self._iam.remove_role_from_instance_profile(InstanceProfileName=self.name, RoleName=role["RoleName"])
            self._iam.delete_instance_profile(InstanceProfileName=self.name)
        if self.role and self._account.owns(self.role):
            with tolerating(ABSENT):
                self._iam.delete_role_policy(RoleName=self.name, PolicyName=POLICY)
            self._iam.delete_role(RoleName=self.name)
