"""What `gpufleet init` writes, planned on bare machines. The EC2 starters are in ec2/test_playbooks.py."""

import json
import re

import pytest
import yaml
from integration.driver.helpers import gpufleet
from standins.cloudera.lab import managing, stand_in
from standins.cloudera.manager import Manager
from standins.hadoop import lab as hadoop
from standins.pj2.miniature import archive
from support.rollouts import SETTINGS

HOSTS = {"head": "head", "login": "head", "edge": "head", "node": "node", "gpu": "node", "cpu": "node"}


@pytest.fixture(scope="module")
def lab(make_lab):
    """`node` has GPUs on its bus, and no driver."""
    machine = {name: SETTINGS[name] for name in ("gpufleet_host_root", "nvidia_driver_repository")}
    head, node = hadoop.node("head"), hadoop.node("node")
    del node.mounts["/opt/standin/source"]  # The stand-in machine has its own nvidia-smi there.
    lab = make_lab(head, node, vars=machine, image="debian:12")
    stand_in(lab, "driver_repo", "node")
    return lab


def plan(lab, folder, starter, *wishes, **variables):
    """As a new user does it: put the hosts' names in, and take up what the comments offer."""
    assert gpufleet("init", starter, folder, *wishes).returncode == 0
    text = (folder / "hosts.yml").read_text()
    text = re.sub(r"^# (gpu:|  )", r"\1", text, flags=re.M).replace("# pj2_archive", "pj2_archive")
    text = re.sub(r"([a-z]+)[\d:\[\]]*\.example\.org:\n", lambda found: f"{HOSTS[found[1]]}:\n", text)
    (folder / "hosts.yml").write_text(yaml.safe_dump(yaml.safe_load(text)))
    (folder / "files").mkdir()
    archive(folder / "files/pj2src_20190611.jar")
    (extra := folder.parent / "extra.json").write_text(json.dumps(variables))
    done = gpufleet("plan", "--json", "-i", folder, "-i", lab.inventory, "-e", f"@{extra}", cwd=folder.parent)
    assert done.returncode == 4, done.stdout + done.stderr
    return {change["what"] for change in json.loads(done.stdout)["hosts"]["node"]["changes"]}


@pytest.mark.parametrize("starter", ["gpu", "spark", "pj2", "htcondor"])
def test_a_starter_plans_the_driver_and_its_target_on_a_bare_gpu_node(lab, tmp_path, starter):
    assert {"NVIDIA driver", starter} - plan(lab, tmp_path / "fleet", starter) <= {"gpu"}


def test_the_gpu_target_gives_workspaces_and_their_toolkit(lab, tmp_path):
    assert {"the CUDA workspace of lab", "cuda"} <= plan(lab, tmp_path / "fleet", "gpu", cuda_workspace_users=["lab"])


def test_the_yarn_starter_plans_on_a_nodemanager_without_a_driver(lab, tmp_path):
    hadoop.install(lab, "head", "head", "resourcemanager")
    hadoop.install(lab, "node", "head", "nodemanager")
    assert "NVIDIA driver" in plan(lab, tmp_path / "fleet", "yarn", "--spark", "3.5.5")


def test_the_cloudera_starter_plans_on_a_nodemanager_without_a_driver(lab, tmp_path):
    with managing(lab, Manager({"node.example.test": 0}), tmp_path, ["head", "node"]):
        assert "NVIDIA driver" in plan(lab, tmp_path / "fleet", "cdp", "--spark", "3.5.5")
