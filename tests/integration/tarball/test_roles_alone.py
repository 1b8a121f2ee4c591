"""Each role that a Cloudera or Hadoop admin needs, run alone from the collection's tarball and no other collection.

Once under ansible-core 2.16 with Python 3.6 on the node, and once under the newest core.
"""

import os
from functools import partial
from types import SimpleNamespace

import pytest
from gpufleet.lab import Node
from standins.cloudera.lab import managing, rapids_settings, stand_in
from standins.cloudera.manager import Manager
from standins.cuda_runfile.build import offer
from standins.driver_repo.control import loaded
from standins.hadoop import lab as hadoop
from standins.nvidia_smi.libcuda import compiled
from support.ansible import play_role
from support.tools import REPO, on_python36, run


@pytest.fixture(scope="module")
def installed(tmp_path_factory, core_216):
    """Settings under which Ansible finds the unpacked tarball, and nothing else."""
    folder = tmp_path_factory.mktemp("tarball")
    (folder / "ansible.cfg").write_text("[defaults]\ncollections_scan_sys_path = false\ncollections_path = found\n")
    settings = {"ANSIBLE_CONFIG": str(folder / "ansible.cfg")}
    galaxy = partial(run, core_216 / "ansible-galaxy", "collection", env=os.environ | settings, cwd=folder)
    galaxy("build", REPO)
    galaxy("install", "--offline", *folder.glob("*.tar.gz"))
    assert [path.name for path in folder.glob("found/ansible_collections/*/cluster")] == ["cluster"]
    return settings


@pytest.fixture(scope="module", params=["core_216", "core_newest"])
def site(request, make_lab, installed, tmp_path_factory):
    """One node that has GPUs, is under Cloudera Manager, and has the files of an Apache Hadoop too."""
    python = on_python36() if request.param == "core_216" else {"mounts": {}, "vars": {}}

    def start(mounts):
        node = Node("gpu1", mounts=mounts | python["mounts"], vars=python["vars"])
        return make_lab(node, image="debian:12", vars={"gpufleet_host_root": hadoop.HOST_ROOT})

    lab = start(hadoop.SOURCES | {"/usr/lib/libcuda.so.1": compiled()})
    hadoop.install(lab, "gpu1", "gpu1")
    hadoop.add_gpus(lab, "gpu1", gpus=2)
    manager = Manager({"gpu1.example.test": 2})
    manager.staleness_delay = 0

    def alone(role, on=lab, **variables):
        return play_role(on, role, core=request.getfixturevalue(request.param), env=installed, vars=variables).ok()

    with managing(lab, manager, tmp_path_factory.mktemp("cm"), ["gpu1"]):
        yield SimpleNamespace(lab=lab, manager=manager, alone=alone, start=start)


def test_other_collections_are_out_of_reach(installed, core_216):
    listed = run(core_216 / "ansible-doc", "--list", env=os.environ | installed)
    assert "gpufleet.cluster.yarn_info" in listed and "amazon.aws" not in listed


def test_gpu_validate(site):
    gpus = site.alone("gpu_validate").reports["gpu1"][-1]["facts"]["gpus"]
    assert [gpu["status"] for gpu in gpus] == ["passed", "passed"]


def test_cdp_gpu(site):
    done = site.alone("cdp_gpu", cdp_gpu_api_host="gpu1", gpufleet_restart=True)
    assert [node["gpus"] for node in done.reports["gpu1"][-1]["facts"]["scheduler"]["nodes"]] == [2]


def test_yarn_gpu(site):
    """The Cloudera stand-in's ResourceManager answers here. tests/integration/yarn has a real one."""
    known = site.lab.vars
    urls, bundle = [known["cdp_gpu_url"]], known["cdp_gpu_ca_bundle"]
    site.alone("yarn_gpu", yarn_gpu_accept_nobody=True, yarn_gpu_resourcemanager_urls=urls, yarn_gpu_ca_bundle=bundle)
    assert "[gpu]" in site.lab.run("gpu1", "cat", f"{hadoop.CONF}/container-executor.cfg")


def test_rapids(site):
    stand_in(site.lab, "spark", standin_spark={"version": "3.5.5"})
    site.alone("rapids", **rapids_settings())
    assert "rapids-4-spark" in site.lab.run("gpu1", "ls", "-R", "/opt/rapids")


@pytest.mark.slow
def test_nvidia_driver(site):
    bare = site.start({})
    stand_in(bare, "driver_repo")
    repository = "http://127.0.0.1:8765/nvidia"
    site.alone("nvidia_driver", bare, nvidia_driver_version="580.95.05", nvidia_driver_repository=repository)
    assert loaded(bare, "gpu1") == "580.95.05"


@pytest.mark.slow
def test_cuda(site):
    offer(site.lab, "13.0.2")
    site.alone("cuda", cuda_version="13.0.2")
    assert "release 13.0" in site.lab.run("gpu1", "/usr/local/cuda/bin/nvcc", "--version")
