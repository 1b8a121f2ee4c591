"""Turns a cluster's instances into inventory hosts."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from ...module_utils._core.report import Problem
from .access import Access
from .aws import Account
from .cluster import ACTIVE, CLUSTER, GROUP_NAME, GROUPS, Instance


def variables(instance: Instance, access: Access) -> dict[str, Any]:
    """Tags are not among them: before ansible-core 2.19 their text would be run as a template."""
    return {
        "ansible_host": access.address(instance),
        **({"ansible_user": instance.user} if instance.user else {}),
        "ansible_ssh_common_args": shlex.join(access.arguments(instance)),
        # ansible-runner, and so AWX, would turn it off.
        "ansible_host_key_checking": True,
        "gpufleet_address": instance.raw["PrivateIpAddress"],
        "ec2_instance_id": instance.id,
        "ec2_instance_type": instance.type,
        "ec2_zone": instance.raw["Placement"]["AvailabilityZone"],
    }


def groups(instance: Instance) -> list[str]:
    return [name for name in instance.groups if GROUP_NAME.fullmatch(name) and name not in ("all", "ungrouped")]


def warnings(instances: Sequence[Instance]) -> Iterator[str]:
    for instance in instances:
        if odd := set(instance.groups) - set(groups(instance)):
            yield f"The tag {GROUPS} of {instance.id} has {', '.join(sorted(odd))}, which cannot be a group's name."
    asleep = [instance.name for instance in instances if instance.state not in ACTIVE]
    if 0 < len(asleep) < len(instances):
        yield f"Stopped, and so left out of the inventory: {', '.join(asleep)}."


def why_empty(account: Account, instances: Sequence[Instance]) -> Problem:
    if instances:
        cause = f"All instances of the cluster {account.cluster} are stopped."
        return Problem("inventory_no_hosts", cause, "Run `gpufleet start`.")
    cause = f"No instance in {account.region} has the tag {CLUSTER}={account.cluster}."
    return Problem("inventory_no_hosts", cause, "Run `gpufleet up`, or check the name, the region and the profile.")
