"""Starts, stops and terminates instances, each with one call however many they are."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from ...module_utils._core.report import Change, Problem, Refusal
from .aws import NO_CAPACITY, Account, ClientError, code_of, not_yet_known
from .cluster import ACTIVE, LIVE, Instance
from .machines import OVER_QUOTA, how_to_raise, quota_of

ENDING = ("shutting-down", "terminated")


def ids_of(instances: Sequence[Instance]) -> list[str]:
    return [instance.id for instance in instances]


def transitions(instances: Sequence[Instance], state: str | None) -> list[Change]:
    return [Change(instance.label, instance.state, state) for instance in instances]


def wait(account: Account, ids: Collection[str], *states: str) -> list[Instance]:
    """Wait for some instances, even those that do not show yet. Returns all live ones as they were last seen."""
    wanted = set(ids)
    rounds = account.rounds(f"{len(wanted)} instances are {' or '.join(states)}")
    while wanted:
        next(rounds)
        everyone = account.instances((*LIVE, *ENDING))
        found = [instance for instance in everyone if instance.id in wanted]
        for instance in found:
            if instance.state in ENDING and "terminated" not in states:
                reason = instance.raw.get("StateReason", {}).get("Message", "no reason given").rstrip(".")
                cause = f"EC2 terminated {instance.name}: {reason}."
                raise Refusal(Problem("ec2_instance_lost", cause, "Run `gpufleet up` again to replace it."))
        if sum(instance.state in states for instance in found) == len(wanted):
            return [instance for instance in everyone if instance.state in LIVE]
    return []


def terminate(account: Account, ids: Sequence[str]) -> None:
    """Returns once EC2 shows them as ending, so that the next run cannot count them."""
    if ids:
        account.eventually(partial(account.ec2.terminate_instances, InstanceIds=list(ids)), not_yet_known)
        wait(account, ids, *ENDING)


def start(account: Account, instances: Sequence[Instance]) -> None:
    asleep = [instance for instance in instances if instance.state not in ACTIVE]
    if not asleep:
        return
    wait(account, [instance.id for instance in asleep if instance.state == "stopping"], "stopped")
    try:
        account.ec2.start_instances(InstanceIds=ids_of(asleep))
    except ClientError as error:
        code = code_of(error)
        if code in OVER_QUOTA:
            quotas = dict.fromkeys(how_to_raise(quota_of(item.type, item.spot), account.region) for item in asleep)
            cause = f"Starting the instances would exceed a quota ({code})."
            raise Refusal(*(Problem("ec2_quota", cause, remedy) for remedy in quotas)) from error
        if code in NO_CAPACITY:
            cause = f"EC2 has no capacity to start the instances in their zone ({code})."
            raise Refusal(Problem("ec2_no_capacity", cause, "Their disks are safe. Try again later.")) from error
        raise


def stop(account: Account, instances: Sequence[Instance]) -> None:
    wait(account, [instance.id for instance in instances if instance.state == "pending"], "running")
    if instances:
        account.ec2.stop_instances(InstanceIds=ids_of(instances))
        wait(account, ids_of(instances), "stopped")
