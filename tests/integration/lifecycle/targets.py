"""The table: each target's lab, the roles that it shows, and what its users do with it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gpufleet.lab import Node
from integration.lifecycle import users
from standins.cloudera.lab import stand_in
from standins.cuda_runfile.build import offer
from standins.hadoop import lab as hadoop
from standins.pj2 import miniature
from standins.spark import plugin

GPU_MACHINE = {"gpufleet_host_root": hadoop.HOST_ROOT, "nvidia_driver_repository": "http://127.0.0.1:8765/nvidia"}


@dataclass(frozen=True)
class Target:
    roles: Sequence[str]
    nodes: Callable[[], Sequence[Node]]
    job: Callable
    """Does a user's work on the lab without Ansible, and checks the result."""
    prepare: Callable = lambda lab: None
    """Supplies the stand-ins. What it leaves is the bare state."""
    settings: Mapping = field(default_factory=dict)
    image: str = "debian:12"
    playbook: str | Path = "site.yml"
    key_files: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Node -> files inside packages and unpacked archives, without which the job cannot run."""
    data: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Node -> users' files, which a test writes and a removal must keep."""
    secret: str | None = None
    """The file on the head that all other credentials come from."""


def _driver(lab):
    stand_in(lab, "driver_repo")


def _gpu(lab):
    stand_in(lab, "driver_repo", standin_machine={"gpus": {"gpus": 2, "nvswitches": 2}})
    offer(lab)


def _spark(lab):
    stand_in(lab, "nvidia_smi", "worker", standin_gpus={"gpus": 1})
    plugin.build(lab.folder)
    checksum = f"sha1:{(lab.folder / 'plugin.sha1').read_text()}"
    jar = {"coordinates": "com.nvidia:rapids-4-spark_2.13:26.08.1:cuda12", "checksum": checksum}
    lab.vars.update(gpufleet_artifacts=str(lab.folder), gpufleet_catalogue={"jars": [jar]})
    lab.save()


def _pj2(lab):
    lab.vars["pj2_archive"] = os.environ.get("PJ2_ARCHIVE") or str(miniature.archive(lab.folder / "miniature.jar"))
    lab.save()


def _yarn(lab):
    hadoop.install(lab, "node", "node", "resourcemanager", "nodemanager")
    hadoop.add_gpus(lab, "node", gpus=2)
    users.yarn_offers(lab, 0)


TARGETS = {
    "driver": Target(
        roles=["nvidia_driver"],
        nodes=lambda: [Node("node", ["gpu"])],
        prepare=_driver,
        settings=GPU_MACHINE,
        job=users.list_gpus,
    ),
    "gpu": Target(
        roles=["nvidia_driver", "cuda", "cuda_workspace", "gpu_validate"],
        nodes=lambda: [Node("node", ["gpu"])],
        prepare=_gpu,
        settings={**GPU_MACHINE, "cuda_version": "13.0", "cuda_workspace_users": ["lab"]},
        playbook=Path(__file__).with_name("workstation.yml"),
        job=users.build_the_workspace,
        key_files={"node": ["/usr/local/cuda/bin/nvcc", "/usr/bin/nvidia-smi"]},
        data={"node": ["/home/lab/cuda-workspace/src/mine.cu"]},
    ),
    "spark": Target(
        roles=["jdk", "spark", "rapids"],
        nodes=lambda: [Node("head", ["spark_master"]), Node("worker", ["spark_worker", "gpu"])],
        prepare=_spark,
        settings={
            "spark_users": ["lab"],
            "spark_daemon_memory": "256m",
            "spark_worker_cores": 1,
            "spark_worker_memory": "2g",
            "rapids_version": "26.08.1",
            "rapids_smoke_query": False,
        },
        job=users.spark_job,
        secret="/etc/gpufleet/secrets/spark",
        key_files={
            "head": ["/opt/gpufleet/spark/bin/spark-class"],
            "worker": ["/opt/gpufleet/jdk/bin/java"],
        },
        data={"worker": ["/var/lib/gpufleet/spark/work/result", "/opt/rapids/mine.jar"]},
    ),
    "pj2": Target(
        roles=["jdk", "pj2", "pj2_tracker", "pj2_launcher"],
        nodes=lambda: [Node("head", ["pj2_tracker"]), Node("worker", ["pj2_launcher"])],
        prepare=_pj2,
        job=users.pj2_job,
        key_files={"head": ["/opt/gpufleet/jdk/bin/javac"], "worker": ["/opt/gpufleet/pj2/pj2.jar"]},
        data={"worker": ["/var/lib/gpufleet/pj2/result"]},
    ),
    "htcondor": Target(
        roles=["htcondor"],
        nodes=lambda: [Node("head", ["htcondor_manager", "htcondor_submit"]), Node("worker", ["htcondor_execute"])],
        image="debian:13",
        settings={
            "htcondor_users": ["lab"],
            # Containers may neither tune the host's kernel nor make cgroups of their own.
            "htcondor_settings": {"RUNBENCHMARKS": False, "ENABLE_KERNEL_TUNING": False, "BASE_CGROUP": ""},
        },
        job=users.htcondor_job,
        secret="/etc/condor/passwords.d/POOL",
        key_files={"head": ["/usr/bin/condor_submit"], "worker": ["/usr/sbin/condor_master"]},
        data={"head": ["/work/lab/result", "/home/lab/example/mine"]},
    ),
    "yarn": Target(
        roles=["yarn_gpu"],
        nodes=lambda: [hadoop.node("node", ["yarn_resourcemanager", "yarn_nodemanager", "gpu"])],
        prepare=_yarn,
        settings={"gpufleet_host_root": hadoop.HOST_ROOT, "yarn_gpu_accept_nobody": True, "gpufleet_restart": True},
        playbook=Path(__file__).with_name("yarn_gpu.yml"),
        job=lambda lab: users.yarn_offers(lab, 2),
    ),
}
