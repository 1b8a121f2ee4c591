"""What EC2 says about instance types: what they hold, where they are offered, and the quota that counts them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ...module_utils._core.report import Problem, Refusal
from .aws import DENIED, Account, ClientError, code_of
from .cluster import ACTIVE, Instance, Resource, filters

OVER_QUOTA = frozenset({"VcpuLimitExceeded", "MaxSpotInstanceCountExceeded", "InstanceLimitExceeded"})


class Machine(NamedTuple):
    type: str
    vcpus: int
    architecture: str
    has_gpu: bool
    scratch_disks: int


class Quota(NamedTuple):
    code: str
    title: str


# The letters that start a type -> the class's name, and its codes for on-demand and for spot instances.
_CLASSES = {
    "g|gr|vt": ("G and VT", "L-DB2E81BA", "L-3819A6DF"),
    "p": ("P", "L-417A185B", "L-7212CCBC"),
    "[acdhimrtz]|im|is": ("Standard", "L-1216C47A", "L-34B43A08"),
}


def _machine(found: Resource) -> Machine:
    storage = found.get("InstanceStorageInfo") or {}
    # Only an NVMe disk tells the system that it is instance storage, and nothing else is safe to format.
    disks = storage.get("Disks", ()) if storage.get("NvmeSupport") in ("required", "supported") else ()
    return Machine(
        type=found["InstanceType"],
        vcpus=found["VCpuInfo"]["DefaultVCpus"],
        architecture="arm64" if "arm64" in found["ProcessorInfo"]["SupportedArchitectures"] else "x86_64",
        has_gpu="GpuInfo" in found,
        scratch_disks=sum(disk["Count"] for disk in disks),
    )


def describe(account: Account, types: Collection[str]) -> dict[str, Machine]:
    """Those of `types` that the region has."""
    found = account.search("describe_instance_types", "InstanceTypes[]", Filters=filters({"instance-type": types}))
    return {machine.type: machine for machine in map(_machine, found)}


def offerings(account: Account, types: Collection[str]) -> set[tuple[str, str]]:
    """Pairs of zone and type."""
    found = account.search(
        "describe_instance_type_offerings",
        "InstanceTypeOfferings[]",
        LocationType="availability-zone",
        Filters=filters({"instance-type": types}),
    )
    return {(item["Location"], item["InstanceType"]) for item in found}


def quota_of(instance_type: str, spot: bool) -> Quota | None:
    for letters, (name, on_demand, requests) in _CLASSES.items():
        if re.match(rf"({letters})\d", instance_type):
            if spot:
                return Quota(requests, f"All {name} Spot Instance Requests")
            return Quota(on_demand, f"Running On-Demand {name} instances")
    return None


def how_to_raise(quota: Quota | None, region: str, value: object = "VCPUS") -> str:
    if quota is None:
        return "Ask for a higher quota in the Service Quotas console."
    command = f"aws service-quotas request-service-quota-increase --region {region} --service-code ec2"
    return f'Raise the quota "{quota.title}": {command} --quota-code {quota.code} --desired-value {value}'


def _in_use(account: Account, leaving: Collection[str]) -> Counter[Quota | None]:
    """A quota counts every running instance of the region, whoever launched it."""
    wanted = filters({"instance-state-name": ACTIVE})
    found = map(Instance, account.search("describe_instances", "Reservations[].Instances[]", Filters=wanted))
    running = [instance for instance in found if instance.id not in leaving]
    known = describe(account, {instance.type for instance in running}) if running else {}
    return vcpus((known[item.type], item.spot, 1) for item in running if item.type in known)


def vcpus(wanted: Iterable[tuple[Machine, bool, int]]) -> Counter[Quota | None]:
    """Add up triples of machine, spot and count."""
    total: Counter[Quota | None] = Counter()
    for machine, spot, count in wanted:
        total[quota_of(machine.type, spot)] += machine.vcpus * count
    return total


def check_quotas(account: Account, needed: Mapping[Quota | None, int], leaving: Collection[str]) -> list[Problem]:
    """Refuses if a quota is too low. Returns a warning for each that cannot be read."""
    used = _in_use(account, leaving)
    problems, warnings = [], []
    for quota, more in needed.items():
        if quota is None:
            continue
        try:
            answer = account.client("service-quotas").get_service_quota(ServiceCode="ec2", QuotaCode=quota.code)
        except ClientError as error:
            if code_of(error) not in {*DENIED, "NoSuchResourceException"}:
                raise
            cause = f'The quota "{quota.title}" cannot be read ({code_of(error)}).'
            warnings.append(Problem("ec2_quota_unknown", cause, "EC2 checks it at the launch."))
            continue
        limit, total = int(answer["Quota"]["Value"]), used[quota] + more
        if total > limit:
            cause = f"{more} more vCPUs are needed and {used[quota]} are in use, but {account.region} allows {limit}."
            problems.append(Problem("ec2_quota", cause, how_to_raise(quota, account.region, total)))
    if problems:
        raise Refusal(*problems)
    return warnings
