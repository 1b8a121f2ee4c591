"""What GPU scheduling asks of any YARN, whoever manages its files."""

from typing import Sequence

from .._core.report import Change, Problem

GPU = "yarn.io/gpu"
CALCULATOR = "yarn.scheduler.capacity.resource-calculator"
DOMINANT = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
SCHEDULER = "yarn.resourcemanager.scheduler.class"
CGROUP_V1_ARGUMENT = "systemd.unified_cgroup_hierarchy=0"


def is_capacity_scheduler(scheduler: "str | None") -> bool:
    return not scheduler or scheduler.strip().endswith("CapacityScheduler")


def other_scheduler(scheduler: str) -> Problem:
    return Problem(
        "scheduler_unchecked",
        f"YARN runs {scheduler.rpartition('.')[2]}, whose queues were not checked.",
        "Give every queue that runs GPU jobs the scheduling policy drf.",
    )


def no_cgroup_v1(host: str) -> Problem:
    return Problem(
        "cgroup_v2",
        f"{host} runs cgroup v2 only, and YARN needs the v1 controllers.",
        f"Add the kernel argument {CGROUP_V1_ARGUMENT} and reboot it, or set gpufleet_reboot=true to have that done.",
    )


def runs_as_nobody(user: str, setting: str) -> Problem:
    return Problem(
        "jobs_as_nobody",
        f"GPU isolation needs the Linux container executor, and without Kerberos that runs jobs as the user {user}.",
        f"Check that no job needs local files that only YARN's user can reach, then set {setting}=true.",
    )


def offered(allowed: "str | None", found: int) -> int:
    """How many of the `found` GPUs a NodeManager offers, given its list of allowed devices."""
    return found if (allowed or "auto").strip() == "auto" else (allowed or "").count(":")


def as_diff(changes: Sequence[Change]) -> "dict[str, str]":
    """The changed settings alone. Their neighbours, which a file's diff would show, include passwords."""
    return {
        "before": "".join(f"{change.what}: {change.before}\n" for change in changes if change.before is not None),
        "after": "".join(f"{change.what}: {change.after}\n" for change in changes if change.after is not None),
    }
