"""The three roles and both modules, on the miniature. The tests build on each other, in order."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from standins.file_server import serve
from standins.pj2 import miniature
from standins.pj2.cluster import LAUNCHER, TRACKER, Cluster, proof_of, reported
from support.ansible import play, play_tasks
from support.rollouts import node_states
from support.waiting import eventually

HOSTS = ("head", "gpu1")


@pytest.fixture(scope="module")
def cluster(lab):
    return Cluster(lab)


def entry_points(cluster, role, hosts, *names, **variables):
    tasks = [
        {"ansible.builtin.include_role": {"name": f"gpufleet.cluster.{role}", "tasks_from": name}} for name in names
    ]
    return play_tasks(cluster.lab, tasks, hosts=hosts, vars=variables)


def test_nodes_offer_their_cores_and_gpus_from_unprivileged_daemons(cluster):
    assert {name: (node.cores, node.gpus) for name, node in cluster.nodes().items()} == {"head": (2, 0), "gpu1": (2, 2)}
    assert cluster.lab.run("head", "ps", "-C", "java", "-o", "user=").split() == ["pj2", "pj2"]
    assert "sm_90" in cluster.lab.run("gpu1", "cat", "/opt/gpufleet/pj2/kernels/edu/rit/gpu/example/PiGpu.ptx")
    assert cluster.settings("head")["bridge"] is None


def test_the_documented_kernel_runs(cluster):
    assert cluster.follow_the_docs("gpu1", "square.sh", "Square.cu", "Square.java") == "[1, 4, 9, 16]"


def test_the_examples_report_results_and_times(cluster):
    run = play(cluster.lab, "playbooks/pj2_examples.yml", vars={"pj2_examples_only": ["PiGpu2"]}).ok()
    assert [" on gpu1: " in line and "= 3.1415" in line for line in reported(run, "notes")] == [True, True]


def test_only_the_cluster_connects(cluster):
    assert cluster.connects("gpu1", "head", 8080) and cluster.connects("outsider", "head", 22)
    assert not cluster.connects("outsider", "head", 8080) and not cluster.connects("outsider", "head", 20618)


def test_registration_repairs_a_failed_node_and_refuses_a_taken_name(cluster):
    cluster.lab.run("gpu1", "sh", "-c", f"systemctl kill --signal=KILL {LAUNCHER}; systemctl stop {LAUNCHER}")
    dry = cluster.register("gpu1", "--check", "--diff", cores=2).ok()
    assert "gpu1 FAILED" in dry.output and "gpu1" not in cluster.nodes()
    assert cluster.register("gpu1", cores=2).ok().changed == 1
    assert cluster.nodes()["gpu1"].gpus == 2
    assert cluster.register("gpu1", name="head").codes == {"name_taken"}


def test_a_drained_node_ends_its_task_and_stays_out_until_it_is_resumed(cluster):
    with ThreadPoolExecutor() as pool:
        with cluster.holding("gpu1"):
            assert cluster.register("gpu1", state="absent", wait=0).codes == {"drain_timeout"}
            draining = pool.submit(entry_points, cluster, "pj2_launcher", "gpu1", "plan", "drain")
            eventually(lambda: "gpu1" not in cluster.nodes() or draining.done())
            assert not draining.done()
        draining.result().ok()
    cluster.register("gpu1", cores=2).ok()
    assert node_states(play(cluster.lab, "playbooks/status.yml").ok()) == {"head": "ready", "gpu1": "draining"}
    resumed = entry_points(cluster, "pj2_launcher", "gpu1", "plan", "resume", "prove").ok()
    assert proof_of(resumed)["passed"] == sorted(HOSTS)


def test_a_new_release_waits_for_the_jobs_and_its_first_checksum_binds(cluster, tmp_path):
    newer = miniature.archive(tmp_path / "newer.jar", "20000202").read_bytes()
    before = cluster.pids(*HOSTS)
    with serve({"pj2-newer.jar": newer}, cluster.lab.gateway) as server:
        url = f"{server.url}/pj2-newer.jar"
        with cluster.holding("gpu1"):
            assert not cluster.connects("outsider", "head", 20620)
            held = cluster.apply(pj2_archive=url).ok()
    assert "jobs run" in reported(held, "pending")[0]["reason"]
    assert (proof_of(held)["passed"], cluster.pids(*HOSTS)) == (["head"], before)
    for host in HOSTS:
        assert cluster.settings(host)["version"] == miniature.VERSION
        assert hashlib.sha256(newer).hexdigest() in cluster.lab.run(
            host, "cat", "/opt/gpufleet/pj2-builds/checksums.json"
        )

    # The server has gone, so this run downloads nothing. It also meets a GPU on which CUDA no longer starts.
    cluster.lab.run("gpu1", "touch", "/etc/standin-cuda-broken")
    cluster.lab.run("head", "rm", "/opt/gpufleet/pj2/pj2.jar", "/usr/local/bin/pj2")
    switched = cluster.apply(pj2_archive=url).ok()
    assert cluster.summary().release == "20000202" and proof_of(switched)["passed"] == sorted(HOSTS)
    assert "cuInit gives error 999" in switched.output
    assert cluster.nodes()["gpu1"].gpus == 0 and cluster.settings("gpu1")["bridge"] is None


def test_no_job_runs_in_place_without_a_tracker_and_launchers_return_with_it(cluster):
    cluster.lab.run("head", "systemctl", "stop", TRACKER)
    assert "does not answer" in cluster.shell("gpu1", "! pj2 edu.rit.pj2.example.TotientSeq 10 2>&1")
    cluster.lab.run("head", "systemctl", "start", TRACKER)
    eventually(lambda: sorted(cluster.nodes()) == sorted(HOSTS))


def test_a_reboot_needs_no_run(cluster):
    cluster.lab.restart("head")
    eventually(lambda: sorted(cluster.nodes()) == sorted(HOSTS))
    assert not cluster.connects("outsider", "head", 8080)


def test_removal_leaves_only_users_files_and_pj2_installs_again(cluster, core_216, core_newest):
    cluster.lab.run("head", "touch", "/var/lib/gpufleet/pj2/result.png")
    cluster.apply(core=core_newest, pj2_state="absent").ok()
    places = ("/etc", "/opt/gpufleet", "/usr/local/bin", "/var/lib/gpufleet")
    left = cluster.lab.run("head", "find", *places, "-path", "*pj2*", "-not", "-type", "d").split()
    assert left == ["/var/lib/gpufleet/pj2/result.png"]
    assert "pj2" not in cluster.lab.run("head", "nft", "list", "tables") + cluster.lab.run("gpu1", "ps", "-eo", "user=")
    assert proof_of(cluster.apply("--limit", "head", core=core_216).ok())["passed"] == ["head"]
