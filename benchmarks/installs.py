"""First installs: the overlap of a slow CUDA download with the driver's build, and one more node for a cluster."""

from __future__ import annotations

import time
from collections.abc import Iterator
from urllib.request import ProxyHandler, build_opener

from timing import Row, building, seconds

# isort: split
from gpufleet import Event, Fleet, StepFinished, StepStarted
from gpufleet.lab import Lab, Node
from standins.cloudera.lab import stand_in
from standins.cuda_runfile.build import REAL, runfile
from standins.file_server import serve
from support import rollouts

BUILD_SECONDS, DOWNLOAD_SECONDS = 45, 60
# The stand-in packages are empty, so the one with the module's source sleeps where DKMS would compile.
SLOW_BUILD = f"""cd /usr/local/sbin; rm standin-machine
cat >standin-machine <<'END'
#!/bin/sh
[ $1 != source ] || sleep {BUILD_SECONDS}
exec /opt/standin/source/machine.py "$@"
END
chmod +x standin-machine"""
TOOLKIT_TASKS = (
    "Install the host compiler and what the runfile needs",
    "Set the toolkit up and compile a kernel with it",
)
CLUSTER = 8
SPARK = {"spark_daemon_memory": "256m"}


def task_seconds(lab: Lab, host: str, tasks: tuple[str, ...]) -> float:
    """Build one host, and return the time spent in the named tasks alone."""
    times: list[float] = []

    def on_event(event: Event) -> None:
        if isinstance(event, (StepStarted, StepFinished)) and event.step.endswith(tasks):
            times.append(time.perf_counter())

    result = Fleet(lab.inventory).apply(limit=host, prove=False, on_event=on_event)
    assert result.ok, result
    assert len(times) == 2 * len(tasks), f"Each of {tasks} must run once."
    return sum(times[1::2]) - sum(times[::2])


def overlap() -> Iterator[Row]:
    """A first install, less the toolkit's own tasks, against the longer of the download and the stand-in's build."""
    path, checksum = runfile()
    nodes = [Node(name, ["gpu"]) for name in ("parts", "ansible-playbook", "gpufleet")]
    settings = {**rollouts.SETTINGS, "gpufleet_download_dir": "/var/tmp", "gpufleet_keep_downloads": False}
    with (
        Lab("bench-overlap", nodes, vars=settings) as lab,
        serve({path.name: path.read_bytes()}, lab.gateway) as server,
    ):
        url = f"{server.url}/{path.name}"
        rollouts.pin(lab, gpufleet_catalogue={"cuda": [{"version": REAL, "url": url, "checksum": checksum}]})
        stand_in(lab, "driver_repo")
        for node in nodes:
            lab.run(node.name, "sh", "-ec", SLOW_BUILD)

        rollouts.pin(lab, cuda_version=REAL)
        toolkit = task_seconds(lab, "parts", TOOLKIT_TASKS)
        server.seconds_per_mib = DOWNLOAD_SECONDS / (path.stat().st_size / 2**20)
        began = time.perf_counter()
        build_opener(ProxyHandler({})).open(url).read()
        download = time.perf_counter() - began
        parts = {"the driver's build": BUILD_SECONDS, "the download alone": download, "the toolkit's install": toolkit}
        yield from (Row(f"First install: {what}", taken, "s") for what, taken in parts.items())

        for interface in ("ansible-playbook", "gpufleet"):
            whole = seconds(building(lab.inventory, f"--limit={interface}")[interface])
            what = f"First install less the toolkit's, {interface}"
            yield Row(what, (whole - toolkit) / max(BUILD_SECONDS, download), "times", 1.2)


def first_worker(interface: str) -> float:
    """Seconds for a Spark worker to join, with --limit, a cluster in which only the master is installed."""
    # The worker is in the inventory from the start, because gpufleet refuses a cluster that lists none.
    with Lab("bench-first", [Node("head", ["spark_master"]), Node("first", ["spark_worker"])], vars=SPARK) as lab:
        seconds(building(lab.inventory, "--limit=head")[interface])
        return seconds(building(lab.inventory, "--limit=first")[interface])


def one_more() -> Iterator[Row]:
    """Adding a Spark worker to a cluster, against adding the first worker through the same interface."""
    nodes = [Node("head", ["spark_master"]), *(Node(f"n{number}", ["spark_worker"]) for number in range(1, CLUSTER))]
    with Lab("bench-add", nodes, vars=SPARK) as lab:
        seconds(building(lab.inventory)["ansible-playbook"])

        def daemons() -> list[str]:
            return [
                lab.run(node.name, "systemctl", "show", "-P", "MainPID", "gpufleet-spark-*r.service") for node in nodes
            ]

        before = daemons()
        assert all(map(int, before))
        for interface in ("ansible-playbook", "gpufleet"):
            own = first_worker(interface)
            yield Row(f"A first worker's install with --limit, {interface}", own, "s")
            for limited in (True, False):
                lab.add(Node(name := f"{interface}-{limited}".lower(), ["spark_worker"]))
                taken = seconds(building(lab.inventory, *[f"--limit={name}"] * limited)[interface])
                what = f"Adding a node to {CLUSTER}{' with --limit' * limited}, {interface}"
                yield Row(what, taken / own, "times", 1.3)
                lab.stop(name)
                lab.nodes[-1] = Node(name, address=lab.address(name), in_inventory=False)
                lab.save()
        yield Row("Daemons restarted elsewhere", sum(map(str.__ne__, before, daemons())), "", 0)
