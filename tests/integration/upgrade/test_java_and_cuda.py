"""A new JDK and a new CUDA, on a node that serves both real Spark and the PJ2 miniature. The tests run in order."""

import pytest
from gpufleet.lab import Node
from standins.cloudera.lab import stand_in
from standins.cuda_runfile.build import offer
from standins.pj2 import miniature
from support.ansible import play
from support.busy_clusters import Spark
from support.rollouts import UPGRADE, codes, pin, proved, traces
from support.tools import cached, conda, run
from support.waiting import eventually

pytestmark = pytest.mark.slow
DAEMONS = {"head": ["spark-master", "pj2-tracker"], "worker": ["spark-worker", "pj2-launcher"]}
BEFORE = {"head": {"17"}, "worker": {"17"}}, "12.4"


def jdk21():
    def build(folder):
        run("tar", "-chf", folder / "jdk21.tar", "-C", conda("jdk21", "openjdk=21") / "lib", "jvm")

    path = cached("jdk21-archive", build) / "jdk21.tar"
    return {"jdk_version": 21, "jdk_archive": str(path), "jdk_archive_checksum": run("sha256sum", path)[:64]}


@pytest.fixture(scope="module")
def lab(make_lab):
    spark = {name: value for name, value in Spark.described()[1]["vars"].items() if "nvidia" not in name}
    settings = {**spark, "cuda_version": "12.4.1", "pj2_tracker_web_port": 8088, "gpu_validate_probe": False}
    nodes = Node("head", ["spark_master", "pj2_tracker"]), Node("worker", ["spark_worker", "pj2_launcher", "gpu"])
    lab = make_lab(*nodes, image="debian:12", vars=settings)
    stand_in(lab, "nvidia_smi", "worker", standin_libcuda=False)
    miniature.equip(lab, "worker")
    offer(lab, "12.4.1", "13.0.2", nodes=["worker"])
    play(lab, "site.yml", "--skip-tags=prove").ok()
    return lab


def versions(lab):
    """The Java that each host's daemons run on, and the worker's CUDA."""

    def java(name, daemon):
        script = f"/proc/$(systemctl show -P MainPID gpufleet-{daemon})/cmdline"
        return lab.run(name, "sh", "-c", f"$(head -zn1 {script}) --version").split()[1][:2]

    cuda = lab.run("worker", "/usr/local/cuda/bin/nvcc", "--version").partition("release ")[2][:4]
    return {name: {java(name, daemon) for daemon in daemons} for name, daemons in DAEMONS.items()}, cuda


def test_a_jdk_on_which_the_job_fails_is_taken_back_with_cuda(lab):
    assert versions(lab) == BEFORE
    # Java 21 has dropped this module, so the former JDK still passes.
    defaults = "/etc/gpufleet/spark/spark-defaults.conf"
    lab.run(
        "worker", "sh", "-c", f"echo spark.driver.defaultJavaOptions --add-modules=jdk.incubator.foreign >>{defaults}"
    )
    failed = play(lab, UPGRADE, vars={**jdk21(), "cuda_version": "13.0.2"})
    lab.run("worker", "sed", "-i", "/incubator/d", defaults)
    assert codes(failed) == {"worker": {"proof_failed", "rolled_back"}}, failed.output
    assert versions(lab) == BEFORE and not traces(lab)
    assert play(lab, "site.yml", "--check").ok().changed == 0


def test_the_worker_moves_and_then_the_idle_head(lab):
    pin(lab, **jdk21(), cuda_version="13.0.2")
    done = play(lab, UPGRADE).ok()
    # A Launcher ends when its Tracker restarts, and systemd starts it again five seconds later.
    eventually(
        lambda: lab.run("worker", "systemctl", "show", "-P", "MainPID", "gpufleet-pj2-launcher").strip() != "0", 30
    )
    assert versions(lab) == ({"head": {"21"}, "worker": {"21"}}, "13.0") and not traces(lab)
    assert proved(done, "spark") == proved(done, "pj2") == {"worker"}
    again = play(lab, "site.yml").ok()
    assert again.changed == 0, again.output
    assert proved(again, "spark") == proved(again, "pj2") == {"worker"}


def test_another_release_of_pj2_is_refused_before_the_drain(lab, tmp_path):
    newer = miniature.archive(tmp_path / "newer.jar", "20000202")
    refused = play(lab, UPGRADE, vars={"cuda_version": "12.4.1", "pj2_archive": newer})
    assert refused.changed == 0 and refused.codes == {"hosts_outside_run"}, refused.output
