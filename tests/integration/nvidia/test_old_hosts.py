"""Hosts without Python 3, and the oldest Python and Ansible."""

import pytest
from gpufleet.lab import Node
from standins.driver_repo.control import loaded, state
from support.ansible import play, play_tasks
from support.tools import REPO, on_python36


def test_a_node_without_python_gets_it_but_not_in_check_mode(make_lab):
    lab = make_lab(Node("n1", ["gpu"]), image="debian:12", vars={"nvidia_driver_state": "absent"})
    lab.run("n1", "sh", "-c", "DEBIAN_FRONTEND=noninteractive apt-get -qq purge 'python3*-minimal'")
    assert play(lab, "playbooks/gpu.yml", "--check").codes == {"python_missing"}
    assert play(lab, "playbooks/gpu.yml").ok().changed == 1
    assert lab.run("n1", "python3", "-c", "print(3)").strip() == "3"


@pytest.mark.slow
@pytest.mark.parametrize("core", ["core_216", "core_newest"])
def test_install_and_reboot_on_the_oldest_and_the_newest_ansible(make_lab, request, core):
    settings = {
        "standin_machine": {"nouveau": True, "stuck": True},
        "gpufleet_reboot": True,
        "gpufleet_host_root": "/opt/standin/host",
        "nvidia_driver_repository": "http://127.0.0.1:8765/nvidia",
    }
    python = on_python36() if core == "core_216" else {}
    lab = make_lab(Node("n1", ["gpu"], **python), Node("n2", ["gpu"], **python), image="debian:12", vars=settings)
    options = {"core": request.getfixturevalue(core)}
    standins = {"include_tasks": str(REPO / "tests/standins/driver_repo/install.yml")}
    play_tasks(lab, [standins], vars={"ansible_python_interpreter": "/usr/bin/python3"}).ok()
    play(lab, "playbooks/gpu.yml", **options).ok()
    assert [(len(state(lab, node)["boots"]), loaded(lab, node)) for node in ("n1", "n2")] == [(1, "580.178.04")] * 2
    assert play(lab, "playbooks/gpu.yml", **options).ok().changed == 0
