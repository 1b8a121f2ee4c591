"""A new CUDA on YARN's nodes: Hadoop's real daemons, and the Cloudera Manager stand-in."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu import scheduler as yarn
from standins.cloudera.lab import cloudera_lab, rapids_settings, stand_in
from standins.cuda_runfile.build import offer
from standins.hadoop import lab as hadoop
from support.ansible import play
from support.rollouts import UPGRADE, proved, traces

pytestmark = pytest.mark.slow


def build(lab):
    lab.vars.update(gpu_validate_probe=False, **rapids_settings())
    offer(lab, "12.4.1", "13.0.2", nodes=["gpu1"])  # Last, as it adds to the catalogue that the line above sets.
    next(node for node in lab.nodes if node.name == "gpu1").vars["cuda_version"] = "12.4.1"
    lab.save()
    play(lab, "site.yml", "--skip-tags=prove", vars={"gpufleet_restart": True}).ok()


def move(lab, version):
    run = play(lab, UPGRADE, "--limit=gpu1", vars={"cuda_version": version}).ok()
    assert f"release {version[:4]}" in lab.run("gpu1", "/usr/local/cuda/bin/nvcc", "--version") and not traces(lab)
    return run, [change["after"] for report in run.reports["gpu1"] for change in report["changes"]]


def test_a_nodemanager_is_drained_and_returned_unless_an_admin_had_stopped_it(make_lab):
    nodes = (
        hadoop.node("head", ["yarn_resourcemanager", "yarn_client"]),
        hadoop.node("gpu1", ["yarn_nodemanager", "gpu"]),
    )
    lab = make_lab(*nodes, vars={"gpufleet_host_root": hadoop.HOST_ROOT, "yarn_gpu_accept_nobody": True})
    hadoop.install(lab, "head", "head", "resourcemanager")
    hadoop.install(lab, "gpu1", "head", "nodemanager")
    hadoop.add_gpus(lab, "gpu1", gpus=2)
    stand_in(lab, "spark", "head", standin_spark={"version": "3.5.5"})
    build(lab)
    managers = yarn.ResourceManagers([f"http://{lab.address('head')}:8088"], "lab")

    run, changes = move(lab, "13.0.2")
    assert changes.index("drained") < changes.index("/usr/local/cuda-13.0") < changes.index("serving")
    assert [(node.state, node.gpus) for node in yarn.await_gpus(managers, {}, {}, 0).nodes] == [("ready", 2)]
    assert proved(run, "rapids")

    lab.run("gpu1", "systemctl", "stop", "hadoop-nodemanager")
    assert "serving" not in move(lab, "12.4.1")[1]
    assert lab.run("gpu1", "systemctl", "show", "-P", "ActiveState", "hadoop-nodemanager") != "active"


def test_cloudera_manager_stops_and_starts_the_nodemanager(make_lab, tmp_path):
    with cloudera_lab(make_lab, tmp_path) as (lab, manager):
        lab.run("edge", "ln", "-s", "/bin/true", "/usr/local/bin/klist")
        lab.run("gpu1", "ln", "-s", "/bin/true", "/usr/local/bin/klist")
        build(lab)
        run, changes = move(lab, "13.0.2")
        assert changes.index("drained") < changes.index("/usr/local/cuda-13.0") < changes.index("serving")
        assert manager.offered()["gpu1.example.test"] == 2 and proved(run, "rapids")
