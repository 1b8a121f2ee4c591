"""Jobs that gpufleet itself submits, through the `pj2` command that users have."""

import math
import re
from typing import Any, Mapping, NamedTuple, Sequence

from .._core.proof import Proof
from .._core.report import Problem, Refusal, result
from . import scheduler as pj2
from .host import CLUSTER_FILE, COMMAND, USER, read_json

ON_ONE_NODE, ACROSS_NODES = "edu.rit.pj2.example.TotientSeq", "edu.rit.pj2.example.TotientClu"
NUMBER, TOTIENT = "100003", "100002"
ANSWER = f"totient({NUMBER}) = {TOTIENT}"
GPU_PI = ["edu.rit.gpu.example.PiGpu2", "142857", "100000000"]
GPU_PI_TOLERANCE = 0.002  # Twelve standard errors. The digits depend on the GPU's size.
MOST_WORKERS = 8
JOB_SECONDS = 60  # A task whose JVM cannot start fails after 45 s.


class Outcome(NamedTuple):
    lines: "list[str]"
    """What the job itself printed."""
    nodes: "list[str]"
    milliseconds: "int | None"


def read_output(said: str) -> Outcome:
    makespan = re.search(r"^Job [0-9]+ makespan ([0-9]+) msec", said, re.MULTILINE)
    return Outcome(
        [line for line in said.splitlines() if not re.match(r"Job [0-9]+ |WARNING: |$", line)],
        re.findall(r"^Job [0-9]+ task [0-9]+ started on (\S+)", said, re.MULTILINE),
        int(makespan.group(1)) if makespan else None,
    )


def submit(proof: Proof, words: Sequence[str], seconds: int) -> Outcome:
    """SIGTERM takes a job out of the queue at once, and PJ2's own time limit does not count time spent there."""
    with proof.folder() as folder:
        command = ["timeout", "--kill-after=5", str(seconds), COMMAND, "debug=taskStart,makespan", *words]
        return read_output(proof.run(command, folder))


class ClosingJobs:
    def __init__(self, url: str, seconds: int) -> None:
        self._url, self._proof = url, Proof("pj2", USER, seconds)

    def _others_work(self) -> bool:
        return any(job.user != USER for job in pj2.read(self._url).jobs)

    def _submit(self, words: Sequence[str], where: str, cores: int = 1) -> "Outcome | None":
        """None if somebody else's job came first and kept this one in the queue."""
        try:
            outcome = submit(self._proof, [f"cores={cores}", *words], JOB_SECONDS)
        except Refusal as refusal:
            if "exited with status 124" in str(refusal) and " started on " not in str(refusal) and self._others_work():
                return None
            raise Refusal(*(item._replace(cause=f"On {where}: {item.cause}") for item in refusal.problems)) from None
        if not outcome.nodes:  # Without a Tracker, PJ2 runs a job in place and says nothing.
            raise self._proof.failed(f"was meant for {where}, but started on no node.")
        return outcome

    def _pinned(self, name: str, words: Sequence[str]) -> "Outcome | None":
        node = pj2.read(self._url).node(name)
        outcome = self._submit([f"nodeName={name}", *words], name) if node and node.idle else None
        if outcome and outcome.nodes != [name]:
            raise self._proof.failed("was pinned to {}, but started on {}.".format(name, ", ".join(outcome.nodes)))
        return outcome

    def _wrong(self, outcome: Outcome, answer: str) -> Refusal:
        return self._proof.failed(f"printed {outcome.lines[-3:]} on {outcome.nodes}, not {answer}.")

    def _on_cpu(self, node: pj2.TrackerNode) -> bool:
        outcome = self._pinned(node.name, [ON_ONE_NODE, NUMBER])
        if outcome and TOTIENT not in outcome.lines:
            raise self._wrong(outcome, TOTIENT)
        return outcome is not None

    def _on_gpus(self, node: pj2.TrackerNode) -> bool:
        outcome = self._pinned(node.name, [f"gpus={node.gpus}", *GPU_PI])
        if outcome is None:
            return False
        found = re.search(r"^pi = \S+ = ([0-9]+[.,][0-9]+)$", "\n".join(outcome.lines), re.MULTILINE)
        if not found or abs(float(found.group(1).replace(",", ".")) - math.pi) > GPU_PI_TOLERANCE:
            raise self._wrong(outcome, "pi")
        return True

    def _across_nodes(self, proved: "list[str]") -> "list[str]":
        """A job of several tasks cannot be pinned, so each task asks for more cores than any other node has free.

        Such a job waits behind every other one that is not pinned, however many nodes are idle.
        """
        summary = pj2.read(self._url)
        ours = [node for node in summary.nodes if node.idle and node.name in proved]
        cores = 1 + max((node.cores - node.cores_used for node in summary.nodes if node not in ours), default=0)
        workers = min(sum(node.cores >= cores for node in ours), MOST_WORKERS)
        words = [f"workers={workers}", ACROSS_NODES, NUMBER]
        outcome = self._submit(words, f"{workers} nodes", cores) if workers and not summary.has_queue else None
        if outcome is None:
            return []
        nodes = sorted(set(outcome.nodes))
        if TOTIENT not in outcome.lines:
            raise self._wrong(outcome, TOTIENT)
        if len(nodes) < min(workers, 2) and not self._others_work():
            raise self._proof.failed(f"had {workers} workers, but all started on {nodes[0]}.")
        return nodes

    def without_tracker(self, name: str) -> "dict[str, Any]":
        """For a drained node, which cannot register without taking users' tasks."""
        outcome = submit(self._proof, ["tracker=none", ON_ONE_NODE, NUMBER], JOB_SECONDS)
        if TOTIENT not in outcome.lines:
            raise self._wrong(outcome._replace(nodes=[name]), TOTIENT)
        return self._proof.verdict(ANSWER, [name], [])

    def run(self, only: "str | None" = None) -> "dict[str, Any]":
        nodes = [node for node in pj2.read(self._url).nodes if node.state == "ready" and only in (None, node.name)]
        passed = [node.name for node in nodes if self._on_cpu(node) and (not node.gpus or self._on_gpus(node))]
        unproved = [node.name for node in nodes if node.name not in passed]
        if only:
            return self._proof.verdict(ANSWER if passed else None, passed, unproved)
        together = self._across_nodes(passed)
        if together:
            return self._proof.verdict("{} across {}".format(ANSWER, ", ".join(together)), passed, unproved)
        if passed:
            return self._proof.verdict(ANSWER, passed, [*unproved, "the job across nodes"])
        return self._proof.verdict(None, [], unproved)


def fit(example: Mapping[str, Any], nodes: "list[pj2.TrackerNode] | None", own_cores: int) -> "list[str] | None":
    """The options for an example on `nodes`, or on this host if that is None. None if no node can run it."""
    if nodes is None:
        return ["tracker=none", f"threads={own_cores if example['parallel'] else 1}"]
    able = [node.cores for node in nodes if node.state == "ready" and node.gpus >= example["gpus"]]
    return [f"cores={max(able) if example['parallel'] else 1}", f"gpus={example['gpus']}"] if able else None


def run_example(asked: Mapping[str, Any], own_cores: int) -> "tuple[dict[str, Any], dict[str, Any]]":
    """A module's result, and its return values."""
    title = "{} {}".format(asked["label"], asked["program"].rpartition(".")[2])
    cluster = read_json(CLUSTER_FILE)
    if not cluster or not (asked["local"] or cluster["tracker"]):
        raise Refusal(Problem("pj2_missing", "This host is in no PJ2 cluster.", "Run the playbook pj2 first."))
    options = fit(asked, None if asked["local"] else pj2.read(cluster["tracker"]["url"]).nodes, own_cores)
    if options is None:
        line = f"{title}: left out, since no node has {asked['gpus']} GPUs" if asked["gpus"] else f"{title}: no node"
        return result(warnings=[Problem("unproved", f"{line}.", "Add such a node.")], notes=[line]), {"line": line}
    proof = Proof("pj2", USER, asked["seconds"] + JOB_SECONDS)
    outcome = submit(proof, [*options, asked["program"], *asked["arguments"].split()], asked["seconds"])
    if not asked["local"] and not outcome.nodes:
        raise proof.failed(f"({title}) did not start on any node.")
    where = ", ".join(outcome.nodes) or "this host"
    last = " ".join(outcome.lines[-1].split()) if outcome.lines else "no output"
    line = f"{title} ({' '.join(options)}) on {where}: {outcome.milliseconds} ms, {last}"
    return result(notes=[line]), {"line": line, **outcome._asdict()}
