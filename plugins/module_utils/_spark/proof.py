"""Runs a job with a known answer on every idle Spark worker, or on a drained one by itself."""

import re
from pathlib import Path
from typing import Any, Mapping
from zipfile import ZipFile

from .._core.proof import Proof
from . import scheduler as spark
from .collect import LINK

PRIMES_BELOW_A_MILLION = "78498"
ANSWER = f"{PRIMES_BELOW_A_MILLION} primes below one million"
EXECUTOR_MIB = 512
START_AND_STOP_SECONDS = 30
COMPILE = f'. {LINK}/conf/spark-env.sh && exec "$JAVA_HOME/bin/javac" -proc:none -cp "{LINK}/jars/*" CountPrimes.java'


def _submit(proof: Proof, asked: Mapping[str, Any], cores: int, addresses: "list[str]", **more: str) -> str:
    settings = {
        # The master spreads cores over workers, so this is one core on each that has room.
        "spark.cores.max": cores,
        "spark.executor.cores": 1,
        "spark.task.cpus": 1,
        "spark.executor.memory": f"{EXECUTOR_MIB}m",
        "spark.driver.memory": f"{EXECUTOR_MIB}m",
        "spark.submit.deployMode": "client",
        "spark.dynamicAllocation.enabled": "false",
        "spark.eventLog.enabled": "false",
        "spark.ui.enabled": "false",
        # These JVMs live for seconds, and the optimising compiler would take a third of their time.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        **more,
    }
    options = [word for name, value in settings.items() for word in ("--conf", f"{name}={value}")]
    with proof.folder() as folder:
        Path(folder, "CountPrimes.java").write_text(asked["source"])
        proof.run(["/bin/sh", "-c", COMPILE], folder)
        with ZipFile(Path(folder, "job.jar"), "w") as jar:
            jar.write(Path(folder, "CountPrimes.class"), "CountPrimes.class")
        patience = str(max(int(proof.seconds_left) - START_AND_STOP_SECONDS, 1))
        job = ["--name", "gpufleet closing job", "--class", "CountPrimes", "job.jar", patience, *addresses]
        said = proof.run([f"{LINK}/bin/spark-submit", *options, *job], folder)
    answers = set(re.findall(r"^gpufleet-primes (\d+)$", said, re.MULTILINE))
    if answers != {PRIMES_BELOW_A_MILLION}:
        raise proof.failed(f"counted {sorted(answers)} primes below one million, not {PRIMES_BELOW_A_MILLION}.")
    return said


def try_alone(asked: Mapping[str, Any]) -> "dict[str, Any]":
    """A worker cannot register without taking users' tasks, so this job does without the master."""
    proof, address = Proof("spark", asked["user"], asked["seconds"]), asked["drained"]
    _submit(proof, asked, 1, [address], **{"spark.master": "local[1]", "spark.driver.host": address})
    return proof.verdict(ANSWER, [asked["names"][address]], [])


def prove(asked: Mapping[str, Any]) -> "dict[str, Any]":
    proof = Proof("spark", asked["user"], asked["seconds"])
    page = spark.fetch(asked["url"])
    names = asked["names"]
    address_of = {name: address for address, name in names.items()}
    nodes = [node for node in spark.parse(page, names).nodes if node.state != "down"]
    idle = {node.name for node in nodes if node.idle}
    if not idle:
        return proof.verdict(None, [], (node.name for node in nodes))

    alive = [worker for worker in page["workers"] if worker["state"] == "ALIVE"]
    with_room = sum(1 for worker in alive if worker["coresfree"] and worker["memoryfree"] >= EXECUTOR_MIB)
    said = _submit(proof, asked, max(with_room, 1), [address_of.get(name, name) for name in idle])
    passed = {names.get(address, address) for address in re.findall(r"^gpufleet-worker (\S+)$", said, re.MULTILINE)}
    taken_meanwhile = {node.name for node in spark.parse(spark.fetch(asked["url"]), names).nodes if node.cores_used}
    missed = sorted(idle - passed - taken_meanwhile)
    if missed:
        raise proof.failed(
            "ran no task on {}. See the executors' logs on that worker's page.".format(", ".join(missed))
        )
    return proof.verdict(ANSWER, passed, {node.name for node in nodes} - passed)
