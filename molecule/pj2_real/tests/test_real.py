"""What only the real PJ2 can show: its answers, its queue, its heartbeats and its pages."""

import re
import shlex
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from gpufleet.lab import Node
from standins.pj2 import departures
from standins.pj2.cluster import LAUNCHER, TRACKER, Cluster, proof_of, reported
from standins.pj2.miniature import documented
from support.ansible import play
from support.waiting import eventually

NODES = ("head", "node2", "node3")


@pytest.fixture(scope="module")
def cluster(lab):
    return Cluster(lab)


def test_three_nodes_register_and_two_share_a_job(cluster):
    assert sorted(cluster.nodes()) == list(NODES)
    said = cluster.shell("node3", "pj2 workers=2 debug=taskStart edu.rit.pj2.example.TotientClu 100003 2>&1")
    assert "100002" in said.splitlines()
    assert len(set(re.findall(r"started on (\S+)", said))) == 2


def test_jobs_go_on_after_a_node_stops(cluster):
    departures.jobs_go_on(cluster)


def test_a_stuck_tracker_is_found_and_restarted(cluster):
    departures.a_stuck_tracker_is_found_and_restarted(cluster)


def test_the_documented_programs(cluster):
    assert cluster.follow_the_docs("node2", "hello.sh", "Hello.java") == "Hello, world"
    compile_only = "/opt/gpufleet/jdk/bin/javac -cp /opt/gpufleet/pj2/pj2.jar Square.java; ls Square.class"
    assert cluster.shell("node2", compile_only, **{"Square.java": documented("Square.java")})


def test_a_container_outside_the_cluster_cannot_connect(cluster):
    with cluster.holding("node2"):
        assert cluster.connects("outsider", "head", 22) and cluster.connects("node2", "head", 8080)
        ports = re.findall(rf"{cluster.lab.address('head')}:(\d+)", cluster.lab.run("head", "ss", "-ltn"))
        assert len(ports) == 3  # The Tracker's two, and the job's.
        assert not any(cluster.connects("outsider", "head", port) for port in ports)


def test_a_rerun_on_a_busy_cluster_waits_for_nothing_and_restarts_nothing(cluster):
    before = cluster.pids(*NODES)
    with cluster.holding("node2"):
        cluster.shell("head", "setsid --fork pj2 workers=3 edu.rit.pj2.example.TotientClu 100003 >queued.log 2>&1")
        eventually(lambda: cluster.summary().has_queue)
        run = cluster.apply().ok()
        assert run.changed == 0 and cluster.pids(*NODES) == before
        assert proof_of(run)["passed"] == ["head", "node3"] and "node2" in proof_of(run)["unproved"]
    eventually(lambda: "100002" in cluster.shell("head", "cat queued.log"))


def test_the_printed_tunnel_reaches_the_pages_and_their_links(cluster):
    (note,) = set(reported(cluster.apply("--check").ok(), "notes"))
    command, url = re.search(r"`(.+)`.* open (\S+)", note).groups()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def get(address):
        curl = ["curl", "-fs", "--noproxy", "", "--socks5-hostname", f"127.0.0.1:{port}", address]
        return subprocess.run(curl, capture_output=True, text=True).stdout

    with subprocess.Popen(shlex.split(command.replace("-D 1080", f"-D {port}")), stdin=subprocess.DEVNULL) as tunnel:
        try:
            eventually(lambda: get(url), 30)
            assert "Node node2 Details" in get(re.search(r'HREF="([^"]+node=node2)"', get(url))[1])
        finally:
            tunnel.terminate()


def test_a_fourth_node_joins_and_leaves_beside_a_running_job(cluster):
    before = cluster.pids(*NODES)
    with cluster.holding("node2"):
        cluster.lab.add(Node("node4", ["pj2_launcher"]))
        assert "node4" in proof_of(cluster.apply("--limit", "node4").ok())["passed"]
        assert cluster.shell("node3", "pj2 nodeName=node4 edu.rit.pj2.example.TotientSeq 1000") == "400"
        cluster.apply("--limit", "node4", pj2_state="absent").ok()
        assert sorted(cluster.nodes()) == list(NODES) and cluster.pids(*NODES) == before
        assert not cluster.connects("node4", "head", 8080)


def test_a_node_that_leaves_takes_no_new_task_and_ends_its_own(cluster):
    with ThreadPoolExecutor() as pool:
        with cluster.holding("node3"):
            leaving = pool.submit(cluster.apply, "--limit", "node3", pj2_launcher_state="absent")
            eventually(lambda: "node3" not in cluster.nodes() or leaving.done(), 300)
            time.sleep(2)
            assert not leaving.done()
        leaving.result().ok()
    assert "node3" in proof_of(cluster.apply("--limit", "node3").ok())["passed"]


def test_all_nodes_are_back_within_a_minute_of_killing_the_tracker(cluster):
    cluster.lab.run("head", "systemctl", "kill", "--signal=KILL", TRACKER)
    killed = time.monotonic()
    eventually(lambda: sorted(cluster.nodes()) == list(NODES), 60)
    print(f"All nodes were back after {time.monotonic() - killed:.0f} s.")


def test_a_stale_node_is_registered_afresh(cluster):
    cluster.lab.run("node2", "sh", "-c", f"systemctl kill --signal=KILL {LAUNCHER}; systemctl stop {LAUNCHER}")
    assert "node2" in cluster.nodes()
    assert cluster.register("node2").ok().changed == 1
    assert cluster.shell("head", "pj2 nodeName=node2 edu.rit.pj2.example.TotientSeq 1000") == "400"


def test_the_module_waits_for_a_nodes_task_before_it_restarts_or_removes_it(cluster):
    with ThreadPoolExecutor() as pool:
        with cluster.holding("node2"):
            assert reported(cluster.register("node2", cores=1, wait=0, when_busy="defer").ok(), "pending")
            leaving = pool.submit(cluster.register, "node2", state="absent")
            time.sleep(10)
            assert "node2" in cluster.nodes() and not leaving.done()
        assert leaving.result().ok().changed == 1
    assert "node2" not in cluster.nodes() and cluster.register("node2", state="absent").ok().changed == 0
    cluster.register("node2", cores=1).ok()
    assert cluster.nodes()["node2"].cores == 1


def test_a_name_that_another_host_holds_is_refused(cluster):
    before = cluster.pids(*NODES)
    assert cluster.register("node2", name="node3").codes == {"name_taken"}
    assert cluster.pids(*NODES) == before


def test_the_examples_report_results_and_times(cluster):
    run = play(cluster.lab, "playbooks/pj2_examples.yml", "-e", "pj2_examples_only=TotientSmp,ZombieGpu").ok()
    local, spread, gpu = reported(run, "notes")
    assert re.fullmatch(r"S1 TotientSmp .* on this host: \d+ ms, 10000018", local)
    assert re.fullmatch(r"S2 TotientSmp \(cores=\d+ gpus=0\) on \w+: \d+ ms, 10000018", spread)
    assert "left out" in gpu
