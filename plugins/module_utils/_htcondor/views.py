"""The commands `nodelist` and `jview`."""

import os
import re
import sys
from collections import Counter
from typing import Any, Callable, Iterator, Sequence

from . import ads
from .ads import Ad, count

STATES = {1: "I", 2: "R", 3: "X", 4: "C", 5: "H", 6: ">", 7: "S"}
NONE = "n/a"


def _table(header: str, rows: Sequence[Sequence[Any]]) -> "list[str]":
    # Other users choose their jobs' text, which must not reach this terminal as control codes.
    cells = [header.split(), *([re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return [lines[0], "-" * max(map(len, lines)), *lines[1:]]


def _natural(text: str) -> "list[Any]":
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]{1,18})", text))]


def _summaries(slots: "list[Ad]") -> "dict[str, str]":
    """Such as 2GPU-24G, by machine."""
    return {
        ad["Machine"]: "{}GPU-{}G".format(count(ad, "TotalSlotGPUs"), round(count(ad, "TotalMemory") / 1024))
        for ad in ads.machines(slots)
    }


def _short_id(job_id: str) -> str:
    return re.sub(r"\.0$", "", job_id)


def nodelist(slots: "list[Ad]") -> "list[str]":
    """A row for each running job, and one for what a machine has left."""
    summaries = _summaries(slots)
    rows = []
    busy: Counter[str] = Counter()
    free: Counter[str] = Counter()
    for ad in sorted(slots, key=lambda ad: (_natural(ad["Machine"]), _natural(ad["Name"]))):
        queue, gpus, spare = ad.get("MTYPE", NONE), count(ad, "GPUs"), ad.get("SlotType") == "Partitionable"
        closed = spare and bool(ad.get("GpufleetDrained") or ad["State"] != "Unclaimed")
        (free if spare and not closed else busy)[queue] += gpus
        if spare and not (gpus if count(ad, "TotalSlotGPUs") else count(ad, "Cpus")):
            continue
        state, job = "Drained" if closed else ad["State"], _short_id(ad.get("JobId", NONE))
        load = "{:.3f}".format(max(ad.get("LoadAvg", 0), 0))  # A new slot says -1.
        rows.append([ad["Name"], queue, summaries.get(ad["Machine"], NONE), state, gpus, job, ad["Activity"], load])
    totals = [
        f"Number of {queue}: total={busy[queue] + free[queue]:02}, busy={busy[queue]:02}, free={free[queue]:02}"
        for queue in sorted({*busy, *free})
    ]
    return _table("Name MTYPE Config State NP JobID Activity LoadAv", rows) + ([""] if totals else []) + totals


def _hours(job: Ad) -> str:
    seconds = count(job, "RemoteWallClockTime")  # Earlier runs only.
    if job["JobStatus"] == ads.RUNNING and "JobCurrentStartDate" in job:
        seconds += max(count(job, "ServerTime") - count(job, "JobCurrentStartDate"), 0)
    return f"{seconds / 3600:.1f}h"


def jview(jobs: "list[Ad]", slots: "list[Ad]") -> "list[str]":
    summaries = _summaries(slots)
    queues = {ad["Machine"]: ad.get("MTYPE") for ad in slots}
    procs = Counter(job["ClusterId"] for job in jobs)

    def shown_id(job: Ad) -> str:
        """`condor_rm 7` removes all of cluster 7, so the short form is only for a job that is alone in its own."""
        return ads.job_id(job) if procs[job["ClusterId"]] > 1 else _short_id(ads.job_id(job))

    def rows() -> Iterator[Sequence[Any]]:
        for job in sorted(jobs, key=lambda job: (job["ClusterId"], job["ProcId"])):
            machine = job.get("RemoteHost", "").rpartition("@")[2] if job["JobStatus"] == ads.RUNNING else ""
            yield [
                shown_id(job),
                job.get("Owner", NONE),
                _hours(job),
                count(job, "RequestGPUs"),
                STATES.get(job["JobStatus"], "?"),
                machine.partition(".")[0] or NONE,
                queues.get(machine) or ads.wanted_queue(job) or "any",
                summaries.get(machine, NONE),
                os.path.normpath(job.get("Iwd", NONE)),
            ]

    held = [f"Job {shown_id(job)} is held: {job.get('HoldReason')!r}" for job in jobs if job["JobStatus"] == ads.HELD]
    return _table("JobID User RunTime NGPU ST Host Queue Config Wdir", list(rows())) + ([""] if held else []) + held


def _show(name: str, lines: Callable[[], "list[str]"]) -> None:
    try:
        print("\n".join(lines()))
    except ads.PoolError as error:
        sys.exit(f"{name}: {error}")


def nodelist_main() -> None:
    _show("nodelist", lambda: nodelist(ads.slots()))


def jview_main() -> None:
    _show("jview", lambda: jview(ads.jobs(), ads.slots()))
