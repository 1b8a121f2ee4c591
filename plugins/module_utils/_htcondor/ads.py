"""Asks a pool for its slots and jobs.

This file, `views` and `runjob` are also installed on the nodes for users' commands, so they import only each other.
"""

import json
import re
import subprocess
from typing import Any, Mapping

Ad = Mapping[str, Any]

IDLE, RUNNING, HELD = 1, 2, 5
SLOT_ATTRIBUTES = (
    "Name,Machine,GpufleetHost,GpufleetDrained,MTYPE,SlotType,State,Activity,LoadAvg,JobId,"
    "Cpus,TotalSlotCpus,GPUs,TotalSlotGPUs,TotalMemory"
)
JOB_ATTRIBUTES = (
    "ClusterId,ProcId,Owner,Cmd,JobStatus,HoldReason,Iwd,RequestGPUs,RemoteHost,Requirements,"
    "RemoteWallClockTime,JobCurrentStartDate,ServerTime"
)
SECONDS = 60
OUTPUT_LIMIT_MIB = 256

_SLOT_NEEDS = ("Name", "Machine", "State", "Activity")
_JOB_NEEDS = ("ClusterId", "ProcId", "JobStatus")
_NUMBERS = {
    *_JOB_NEEDS,
    *("LoadAvg", "Cpus", "TotalSlotCpus", "GPUs", "TotalSlotGPUs", "TotalMemory"),
    *("RequestGPUs", "RemoteWallClockTime", "JobCurrentStartDate", "ServerTime"),
}
_TEXTS = {*_SLOT_NEEDS, "MTYPE", "JobId", "Owner", "Cmd", "Iwd", "RemoteHost"}
_NEXT_LIST = re.compile(r"\s*(?=\[)")


class PoolError(Exception):
    """The pool could not be asked."""


def _fits(name: str, value: Any) -> bool:
    if name in _NUMBERS:
        return isinstance(value, (int, float)) and abs(value) < 1e18
    return isinstance(value, str) or name not in _TEXTS


def _typed(ad: Any) -> Ad:
    """Users may give their jobs' attributes any value or expression, so one of another type counts as missing."""
    if not isinstance(ad, dict):
        raise ValueError("its answer is not a list of ads")
    return {name: value for name, value in ad.items() if _fits(name, value)}


def parse(output: str) -> "list[Ad]":
    """With no match the tools print nothing or a sentence, and with several submit hosts they print a list for each."""
    if len(output) > OUTPUT_LIMIT_MIB << 20:
        raise ValueError(f"its answer is larger than {OUTPUT_LIMIT_MIB} MiB")
    ads: list[Ad] = []
    decoder, start = json.JSONDecoder(), _NEXT_LIST.match(output)
    while start:
        listed, end = decoder.raw_decode(output, start.end())
        ads += map(_typed, listed)
        start = _NEXT_LIST.match(output, end)
    return ads


def _complete(ads: "list[Ad]", needs: "tuple[str, ...]") -> "list[Ad]":
    for name in needs:
        if not all(name in ad for ad in ads):
            raise ValueError(f"one of its ads has no readable {name}")
    return ads


def _ask(needs: "tuple[str, ...]", *command: str) -> "list[Ad]":
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, timeout=SECONDS)
        if done.returncode == 0:
            return _complete(parse(done.stdout.decode(errors="replace")), needs)
        said = (done.stderr or done.stdout).decode(errors="replace").strip().partition("\n\n")[0]
    except (OSError, ValueError, RecursionError, subprocess.TimeoutExpired) as error:
        said = str(error)
    raise PoolError(f"{command[0]} failed: {said}")


def slots() -> "list[Ad]":
    return _ask(_SLOT_NEEDS, "condor_status", "-json", "-attributes", SLOT_ATTRIBUTES)


def jobs() -> "list[Ad]":
    """The jobs of every submit host."""
    listed = _ask(_JOB_NEEDS, "condor_q", "-global", "-allusers", "-json", "-attributes", JOB_ATTRIBUTES)
    return [{"Cmd": "", "Owner": "n/a", **job} for job in listed]


def machines(slot_ads: "list[Ad]") -> "list[Ad]":
    """Each machine's partitionable slot. Its `Cpus` and `GPUs` are the free ones; its state is always Unclaimed."""
    return [ad for ad in slot_ads if ad.get("SlotType") == "Partitionable"]


def count(ad: Ad, name: str) -> int:
    """A number of resources; 0 where the ad lacks it, or has an expression."""
    value = ad.get(name)
    return int(value) if isinstance(value, (int, float)) else 0


def job_id(job: Ad) -> str:
    return "{ClusterId}.{ProcId}".format(**job)


def wanted_queue(job: Ad) -> "str | None":
    found = re.search(r'\bMTYPE\s*(?:==|=\?=|is)\s*\\?"([^"\\]*)', str(job.get("Requirements")), re.IGNORECASE)
    return found.group(1) if found else None
