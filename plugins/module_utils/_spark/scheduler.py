"""Reads a standalone Spark master."""

from http.client import HTTPException
from typing import Any, Mapping

from .._core import pages
from .._core.report import Problem, Refusal
from .._core.scheduler import Job, Node, Reading

STATES = {"ALIVE": "ready", "DECOMMISSIONED": "draining"}
REMEDY = "See `journalctl -u gpufleet-spark-master` on the master."

_GPUS = {"gpu?": {"addresses?": list}}
_COUNTS = dict.fromkeys(("cores", "coresused", "coresfree", "memoryfree"), int)
_JOB = {"id": str, "state": str, "name?": str, "user?": str}
_PAGE = {
    "workers": [{"host": str, "state": str, **_COUNTS, "resources?": _GPUS, "resourcesused?": _GPUS}],
    "activeapps": [_JOB],
    "activedrivers?": [_JOB],
}


def fetch(url: str) -> "dict[str, Any]":
    """The master's own description of the cluster."""
    try:
        page = pages.decode(pages.fetch(url.rstrip("/") + "/json/", pages.JSON_LIMIT_MIB, 15))
        status = pages.conform(page.get("status"), str, "status")
        if status != "ALIVE":
            raise Refusal(Problem("scheduler_unready", f"The Spark master at {url} is {status[:80]}.", REMEDY))
        checked: dict[str, Any] = pages.conform(page, _PAGE)
    except (OSError, HTTPException) as error:
        cause = f"The Spark master at {url} does not answer: {error}."
        raise Refusal(Problem("scheduler_unreachable", cause, REMEDY)) from error
    except ValueError as error:
        remedy = "If another program has that port, set spark_master_web_port."
        raise Refusal(Problem("scheduler_foreign", f"{url} is not a Spark master: {error}.", remedy)) from error
    return checked


def _gpus(worker: Mapping[str, Any], key: str) -> int:
    return len(worker.get(key, {}).get("gpu", {}).get("addresses", []))


def parse(page: Mapping[str, Any], names: Mapping[str, str]) -> Reading:
    """`names` gives the inventory's name for each worker's address."""
    # A worker that restarted is listed twice for a while; the living entry comes last and wins.
    workers = {worker["host"]: worker for worker in sorted(page["workers"], key=lambda w: w["state"] in STATES)}
    nodes = [
        Node(
            names.get(address, address),
            STATES.get(worker["state"], "down"),
            worker["cores"],
            worker["coresused"],
            _gpus(worker, "resources"),
            _gpus(worker, "resourcesused"),
        )
        for address, worker in workers.items()
    ]
    jobs = [
        Job(
            job["id"],
            job.get("name", "driver"),
            job.get("user", ""),
            "running" if job["state"] == "RUNNING" else "waiting",
        )
        for job in page["activeapps"] + page.get("activedrivers", [])
    ]
    return Reading("spark", sorted(nodes), jobs)
