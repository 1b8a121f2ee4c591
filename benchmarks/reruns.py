"""Runs with nothing to change, on four nodes."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from timing import RERUN_PINGS, Row, ansible, building, in_pings, ping, seconds, write_play

# isort: split
from gpufleet.lab import Lab, Node
from standins.cloudera.lab import managing, rapids_settings, stand_in
from standins.cloudera.manager import Manager
from standins.cuda_runfile.build import offer
from standins.hadoop import lab as hadoop
from standins.kubernetes_cluster.control_plane import control_plane
from standins.pj2 import miniature
from support import busy_clusters, rollouts
from support.ansible import play
from support.tools import run

JOB_DEFAULT_PINGS = 5
SPARK_NODES = 12
NAMES = ("n1", "n2", "n3", "n4")
RUN = "import gpufleet, sys; sys.exit(gpufleet.Fleet(sys.argv[1]).run(sys.argv[2]).exit_code)"
# The head's groups, and the workers'. Every worker has a GPU, a driver and CUDA.
SHAPES = {
    "gpu": (["gpu"], []),
    "spark": (["spark_master", "spark_client"], ["spark_worker"]),
    "pj2": (["pj2_tracker"], ["pj2_launcher"]),
    "htcondor": (["htcondor_manager", "htcondor_submit"], ["htcondor_execute"]),
}


def _site(target: str, lab: Lab) -> Iterator[Row]:
    play(lab, "site.yml", "--skip-tags=prove", vars={"gpufleet_restart": True}).ok()
    assert play(lab, "site.yml", "--skip-tags=prove").ok().changed == 0
    rows = in_pings(f"site.yml for {target}", ping(lab.inventory), building(lab.inventory), RERUN_PINGS)
    yield from rows
    if target in SHAPES:  # On YARN the closing job is a replay.
        without, whole = (seconds(ansible(lab.inventory, "site.yml", *skip)) for skip in (["--skip-tags=prove"], []))
        yield Row(f"site.yml for {target}: what the closing job adds", whole - without, "s")


def _job_default(lab: Lab) -> Iterator[Row]:
    """Each command changes the value that the other has left."""

    def setting(value: int) -> list[str]:
        path = lab.folder / f"default-{value}.json"
        path.write_text(json.dumps({"spark_properties": {"spark.sql.shuffle.partitions": value}}))
        return ["-e", f"@{path}"]

    commands = {name: building(lab.inventory, *setting(value))[name] for value, name in enumerate(RERUN_PINGS, 7)}
    goals = dict.fromkeys(commands, JOB_DEFAULT_PINGS)
    yield from in_pings("One job default changed for spark", ping(lab.inventory), commands, goals)


def _stack(lab: Lab) -> Iterator[Row]:
    roles = [f"gpufleet.cluster.{role}" for role in ("nvidia_driver", "cuda", "jdk", "gpu_validate")]
    playbook = write_play(lab.inventory, become=True, roles=roles, vars={"gpu_validate_probe": False})
    seconds(plain := ansible(lab.inventory, playbook))
    commands = {"ansible-playbook": plain, "Fleet.run": [sys.executable, "-c", RUN, lab.inventory, playbook]}
    yield from in_pings("Driver, CUDA, JDK and validation", ping(lab.inventory), commands, {})


def installed() -> Iterator[Row]:
    """The targets that gpufleet installs, one after another on the same machines."""
    settings = {**busy_clusters.Spark.described()[1]["vars"], **busy_clusters.HTCondor.described()[1]["vars"]}
    nodes = [Node(name, ["gpu"]) for name in NAMES]
    with Lab("bench-rerun", nodes, image="debian:13", vars={**settings, "cuda_version": "13.0.2"}) as lab:
        stand_in(lab, "driver_repo")
        lab.vars["pj2_archive"] = str(miniature.archive(lab.folder / "miniature.jar"))
        offer(lab)
        yield from _stack(lab)
        for target, (head, workers) in SHAPES.items():
            first, *others = lab.nodes
            lab.nodes = [replace(first, groups=head), *(replace(node, groups=["gpu", *workers]) for node in others)]
            if target == "pj2":  # Its bridge needs more of libcuda than the probe, and another stand-in.
                lab.vars["gpu_validate_probe"] = False
                for name in NAMES:
                    run("docker", "cp", miniature.libcuda(lab.folder), f"{lab.container(name)}:/usr/lib/")
            lab.save()
            yield from _site(target, lab)
            yield from _job_default(lab) if target == "spark" else ()
            for name in NAMES:
                lab.run(name, "systemctl", "stop", "gpufleet-spark-*", "gpufleet-pj2-*")


def larger_spark() -> Iterator[Row]:
    nodes = [Node("head", SHAPES["spark"][0]), *(Node(f"n{n}", ["gpu", "spark_worker"]) for n in range(1, SPARK_NODES))]
    settings = {**busy_clusters.Spark.described()[1]["vars"], "cuda_version": "13.0.2"}
    with Lab("bench-spark", nodes, image="debian:13", vars=settings) as lab:
        stand_in(lab, "driver_repo")
        offer(lab)
        yield from _site(f"spark on {SPARK_NODES} nodes", lab)


def _with_gpus(lab: Lab) -> None:
    for name in rollouts.gpu_nodes(lab):
        hadoop.add_gpus(lab, name, gpus=2)
    lab.vars.update(gpufleet_host_root=hadoop.HOST_ROOT, gpu_validate_probe=False, **rapids_settings())
    lab.save()


def yarn() -> Iterator[Row]:
    nodes = [hadoop.node("head", ["yarn_resourcemanager", "yarn_client"])]
    nodes += [hadoop.node(name, ["yarn_nodemanager", "gpu"]) for name in NAMES[1:]]
    with Lab("bench-yarn", nodes, vars={"yarn_gpu_accept_nobody": True}) as lab:
        for node in nodes:
            hadoop.install(lab, node.name, "head", "resourcemanager" if node.name == "head" else "nodemanager")
        stand_in(lab, "spark", "head", standin_spark={"version": "3.5.5"})
        _with_gpus(lab)
        yield from _site("yarn", lab)


def cloudera() -> Iterator[Row]:
    nodes = [Node("edge", ["cdp_edge"], mounts=hadoop.SOURCES)]
    nodes += [Node(name, ["cdp_nodemanager", "gpu"], mounts=hadoop.SOURCES) for name in NAMES[1:]]
    manager = Manager({f"{name}.example.test": 2 for name in NAMES[1:]})
    with Lab("bench-cdp", nodes) as lab, managing(lab, manager, lab.folder, [node.name for node in nodes]):
        stand_in(lab, "spark", "edge", standin_spark={"version": "3.3.2.3.3.7190.0-91", "cloudera": True})
        _with_gpus(lab)
        yield from _site("cdp", lab)


def kubernetes() -> Iterator[Row]:
    """This target runs on the controller alone, so it has four users in place of four nodes."""
    with tempfile.TemporaryDirectory() as folder, control_plane(Path(folder)) as cluster:
        os.environ["KUBECONFIG"] = str(cluster.add_namespace("course"))
        inventory = Path(folder, "hosts.yml")
        settings = {"users": ["ann", "bob", "cy", "di"], "claim": "shared", "create_claim": True}
        variables = {f"k8s_workspace_{name}": value for name, value in settings.items()}
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        inventory.write_text(json.dumps({"all": {"hosts": {"localhost": local}, "vars": variables}}))
        commands = building(inventory)
        seconds(commands["ansible-playbook"])
        yield from in_pings("site.yml for kubernetes", ping(inventory, "localhost"), commands, RERUN_PINGS)
