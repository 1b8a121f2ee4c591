"""The smoke query. A job that falls back to the CPU still gives the right answer, so its plan is what counts."""

import re
import time
from typing import Any, Mapping

from .._core.proof import Proof
from .._core.report import result
from .._spark import scheduler as spark
from .paths import description
from .shell import error_in, marked, run_script, submitter

ANSWER = str(sum(range(0, 1000000, 3)))
WORK = ("GpuHashAggregate", "GpuFilter")
"""Operators that do the query's work. GpuColumnarToRow and its kin only move rows."""
STOP_SECONDS = 30
SETTINGS = {
    "spark.app.name": "gpufleet smoke query",
    "spark.submit.deployMode": "client",
    "spark.rapids.sql.explain": "NOT_ON_GPU",
    "spark.dynamicAllocation.enabled": "false",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def fault_in(said: str) -> "str | None":
    """What is wrong with the query's last run, or None."""
    answers = set(marked(said, "answer"))
    if marked(said, "error") or not marked(said, "host"):
        return f"did not finish: {error_in(said)}\n"
    if answers != {ANSWER}:
        return f"gave the answers {sorted(answers)}, not {ANSWER}."
    plan = "\n".join(marked(said.rpartition("\ngpufleet-answer ")[2], "plan")).partition("== Initial Plan ==")[0]
    if "isFinalPlan=false" not in plan and all(re.search(rf"\b{name}\b", plan) for name in WORK):
        return None
    reasons = re.findall(r"^\s*(!\w+ <.*)$|WARN RapidsPluginUtils: (.*(?:explain only|is disabled).*)$", said, re.M)
    lines = list(dict.fromkeys(map("".join, reasons)))[:10] or ["Nothing: it may not have been loaded."]
    return "ran on the CPU. The plugin said:\n{}\nThe executed plan was:\n{}\n".format("\n".join(lines), plan[:2000])


def _gpu_workers(master: "Mapping[str, Any] | None") -> "tuple[dict[str, str], list[str]]":
    """A standalone cluster's idle GPU workers by address, and the names of its other ones."""
    if not master:
        return {}, []
    address_of = {name: address for address, name in master["names"].items()}
    reading = spark.parse(spark.fetch(master["url"]), master["names"])
    nodes = [node for node in reading.nodes if node.gpus and node.state != "down"]
    idle = {address_of.get(node.name, node.name): node.name for node in nodes if node.idle}
    return idle, [node.name for node in nodes if not node.idle]


def prove(module: Any) -> "dict[str, Any]":
    asked, shell = module.params, description().get("shell")
    proof = Proof("rapids", submitter(module, asked["user"]), asked["seconds"])
    if not shell:
        raise proof.failed("cannot start: this host has no Spark with the plugin. Run the role rapids on it first.")
    idle, busy = _gpu_workers(asked["master"])
    if asked["master"] and not idle:
        return proof.verdict(None, [], busy) if busy else result()

    # A standalone master gives the query an executor on every free GPU. YARN is asked for one.
    properties = SETTINGS if asked["master"] else {**SETTINGS, "spark.executor.instances": "1"}
    options = [word for name, value in properties.items() for word in ("--conf", f"{name}={value}")]
    settings = {"hosts": ",".join(idle), "until": int(time.time() + proof.seconds_left) - STOP_SECONDS}
    said = run_script(proof, [shell, *options], "SmokeQuery", asked["source"], settings)
    fault = fault_in(said)
    if fault:
        raise proof.failed(fault)
    names = asked["master"]["names"] if asked["master"] else {}
    passed = {names.get(host, host) for host in marked(said, "host")}
    missed = set(idle.values()) - passed
    if missed - set(_gpu_workers(asked["master"])[1] if missed else ()):
        raise proof.failed("ran no task on {}. See the executors' logs there.".format(", ".join(sorted(missed))))
    return proof.verdict("a query ran as " + " and ".join(WORK), passed, {*busy, *missed} - passed)
