"""The driver's role beside those of CUDA and the JDK."""

import json
import re

import pytest
from gpufleet.lab import Node
from standins.cloudera.lab import stand_in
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


def test_roles_side_by_side_share_a_survey_only_while_it_is_fresh(make_lab, tmp_path):
    lab = make_lab(Node("node"), image="debian:12", vars={"standin_libcuda": False})
    stand_in(lab, "nvidia_smi")
    shell(lab, "node", FAKE_JDK)

    def surveys(*roles):
        playbook = tmp_path / "play.yml"
        playbook.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "become": True, "roles": roles}]))
        run = play(lab, playbook, "-vvv").ok()
        return len(re.findall(r"Using module file .*/survey.py", run.output)), run.changed

    driver, jdk = "gpufleet.cluster.nvidia_driver", "gpufleet.cluster.jdk"
    assert surveys(jdk, driver)[0] == 2  # The link is made, so only the survey after that may serve the driver.
    assert surveys(jdk, driver) == (1, 0)
    assert surveys(jdk, {"role": "gpufleet.cluster.gpu_validate", "gpu_validate_probe": False}, driver) == (2, 0)
