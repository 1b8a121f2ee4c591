"""Reads a PJ2 Tracker's summary page. Its job port is never touched: one silent connection there blocks all others."""

import re
from http.client import HTTPException
from typing import Iterator, NamedTuple
from urllib.parse import urlsplit

from .._core import pages
from .._core.report import Problem, Refusal
from .._core.scheduler import Job, Node, Reading

PAGE_LIMIT_MIB = 8
JOB_PORT, WEB_PORT = 20618, 8080
REMEDY = "Check the address, and see `journalctl -u gpufleet-pj2-tracker` on the Tracker's host."

RELEASE = re.compile(r"Parallel Java 2 v([0-9]{8})")
_USE = re.compile(r"(?:<IMG [^>]*> )?([0-9]{1,9}) of ([0-9]{1,9})")
_TASKS = re.compile(r"([0-9]{1,9}) running, ([0-9]{1,9}) pending(?:, [0-9]{1,9} finished)?")
_PADDING = "&nbsp;"


class TrackerNode(NamedTuple):
    name: str
    state: str
    status: str
    """The Tracker's own word: `OK` or `FAILED`."""
    cores: int = 0
    cores_used: int = 0
    gpus: int = 0
    gpus_used: int = 0
    running: int = 0
    pending: int = 0

    @property
    def idle(self) -> bool:
        return self.state == "ready" and not self.running and not self.pending


class TrackerJob(NamedTuple):
    id: str
    user: str
    state: str
    running: int
    pending: int


class Summary(NamedTuple):
    release: str
    nodes: "list[TrackerNode]"
    jobs: "list[TrackerJob]"

    def node(self, name: "str | None") -> "TrackerNode | None":
        return next((node for node in self.nodes if node.name == name), None)

    @property
    def has_queue(self) -> bool:
        return any(job.pending for job in self.jobs)

    def as_reading(self) -> Reading:
        nodes = [Node(*(getattr(node, field) for field in Node._fields)) for node in self.nodes]
        jobs = [Job(job.id, f"job {job.id}", job.user, job.state) for job in self.jobs]  # The page names no class.
        return Reading("pj2", nodes, jobs)


def _rows(lines: "list[str]") -> "Iterator[list[str]]":
    """The cells of each row below the header. The Tracker escapes nothing, so this goes by its lines, not by HTML."""
    cells: list[str] = []
    header = True
    for line in lines:
        if line.startswith("<TD ") and line.endswith(f"{_PADDING}</TD>"):
            cells.append(line.partition(_PADDING)[2].rpartition(_PADDING)[0])
        elif line == "</TR>" and (cells or header):
            if not header:
                yield cells
            cells, header = [], False


def _counts(pattern: "re.Pattern[str]", cell: str) -> "tuple[int, int]":
    found = pattern.fullmatch(cell)
    if not found:
        raise ValueError(f"one of its cells reads {cell[:80]!r}")
    return int(found.group(1)), int(found.group(2))


def _node(cells: "list[str]") -> TrackerNode:
    name, status, cores, gpus, tasks, _ = cells
    if "FAILED" in status:
        return TrackerNode(name, "down", "FAILED")
    if status != "OK":
        raise ValueError(f"a node's status reads {status[:80]!r}")
    cores_used, cores_total = _counts(_USE, cores)
    gpus_used, gpus_total = (0, 0) if gpus == "n/a" else _counts(_USE, gpus)
    return TrackerNode(name, "ready", "OK", cores_total, cores_used, gpus_total, gpus_used, *_counts(_TASKS, tasks))


def _job(cells: "list[str]") -> TrackerJob:
    number, user, _, status, tasks, _ = cells
    return TrackerJob(number, user, "running" if status.startswith("Running") else "waiting", *_counts(_TASKS, tasks))


def _foreign(url: str, why: str) -> Refusal:
    remedy = f"Give the address of the Tracker's web pages, whose port is {WEB_PORT} by default."
    return Refusal(Problem("scheduler_foreign", f"{url} is not a PJ2 Tracker's summary: {why}.", remedy))


def parse(page: str, url: str = "The page") -> Summary:
    lines = [line.strip() for line in page.strip().split("\n")]
    if "<H3>Nodes</H3>" not in lines or "<H3>Jobs</H3>" not in lines:
        raise _foreign(url, "it has no tables of nodes and jobs")
    nodes, jobs = lines.index("<H3>Nodes</H3>"), lines.index("<H3>Jobs</H3>")
    releases = RELEASE.findall("\n".join(lines[:nodes]))
    if not releases or jobs < nodes:
        raise _foreign(url, "it names no release above its tables")
    if lines[-1] != "</HTML>":  # The Tracker sends no length, so only this shows that every row arrived.
        raise Refusal(Problem("scheduler_unreachable", f"{url} was cut short.", REMEDY))
    try:
        return Summary(releases[-1], [*map(_node, _rows(lines[nodes:jobs]))], [*map(_job, _rows(lines[jobs:]))])
    except ValueError as error:
        raise _foreign(url, f"a row cannot be read ({error})") from error


def summary_url(url: str) -> str:
    """From `HOST`, `HOST:PORT`, the Tracker's base URL, or its summary's as copied from a browser."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        port = parts.port
    except ValueError as error:
        raise Refusal(Problem("inventory_url", f"{url!r} is not a URL: {error}.", "Give http://HOST:PORT.")) from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Refusal(Problem("inventory_url", f"{url!r} is not a web address.", "Give http://HOST:PORT."))
    if port == JOB_PORT:
        cause = f"{url} is the Tracker's job port, where a request for a page can block every job."
        raise Refusal(Problem("inventory_url", cause, f"Give its web port, {WEB_PORT} by default."))
    host = parts.netloc if port or "://" in url else f"{parts.netloc}:{WEB_PORT}"
    return "{}://{}{}/summary".format(parts.scheme, host, re.sub(r"/(summary|tasks)$", "", parts.path.rstrip("/")))


def read(url: str, seconds: float = 15) -> Summary:
    url = summary_url(url)
    try:
        page = pages.fetch(url, PAGE_LIMIT_MIB, seconds, follow_redirects="none")
    except pages.Unreadable as error:
        raise _foreign(url, str(error)) from error
    except (OSError, HTTPException, ValueError) as error:
        if hasattr(error, "code"):
            raise _foreign(url, f"it answers {error}") from error
        cause = "The PJ2 Tracker at {} does not answer: {}.".format(url, getattr(error, "reason", error))
        raise Refusal(Problem("scheduler_unreachable", cause, REMEDY)) from error
    return parse(page.decode(errors="replace"), url)
