"""The driver's role beside those of CUDA and the JDK."""

import pytest
from gpufleet.lab import Node
from standins.driver_repo.control import loaded, shell
from support.ansible import play, play_tasks
from support.tools import REPO

FAKE_JDK = "mkdir -p /usr/lib/jvm/java-17/bin; cd /usr/lib/jvm/java-17/bin; ln -s /bin/true java; ln -s /bin/true javac"


@pytest.mark.slow
def test_cuda_downloads_during_the_drivers_build_and_only_where_it_is_set(make_lab):
    settings = {"gpufleet_host_root": "/opt/standin/host", "nvidia_driver_repository": "http://127.0.0.1:8765/nvidia"}
    nodes = Node("builder", ["gpu"], vars={"cuda_version": "13.0.2"}), Node("plain", ["gpu"])
    lab = make_lab(*nodes, image="debian:12", vars=settings)
    standins = [REPO / "tests/standins" / name / "install.yml" for name in ("driver_repo", "cuda_runfile")]
    play_tasks(lab, [{"include_tasks": path} for path in standins]).ok()

    output = play(lab, "playbooks/gpu.yml").ok().output
    assert output.index("gpufleet.cluster.cuda :") < output.index("nvidia_driver : Install the driver")
    assert {loaded(lab, node.name) for node in nodes} == {"580.178.04"}
    assert "release 13.0" in shell(lab, "builder", "/usr/local/cuda/bin/nvcc --version")
    assert "cuda" not in shell(lab, "plain", "ls /usr/local")
    assert play(lab, "playbooks/gpu.yml").ok().changed == 0
