"""Bad downloads, full disks, a held package lock and lost hosts: each is named, and harms only its own host."""

import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from gpufleet import Fleet
from gpufleet.lab import Node
from integration.faults import machines
from integration.faults.mishaps import MISHAPS, Victim, check
from integration.faults.watching import watched
from standins.pj2 import miniature
from standins.pj2.cluster import Cluster, proof_of
from support.ansible import play

OLD = ("head", "changing")


def test_a_sample_of_faults_leaves_a_healthy_host_alone(make_lab, tmp_path):
    names = ("corrupt", "full-downloads", "updating")
    lab = make_lab(*(Node(name, image=machines.IMAGE) for name in (*names, "healthy")), vars=machines.SETTINGS)
    playbook = tmp_path / "jdk.yml"
    content = {"hosts": "all", "become": True, "gather_facts": False, "roles": ["gpufleet.cluster.jdk"]}
    playbook.write_text(json.dumps([content]))
    with ExitStack() as servers:
        Victim(lab, "healthy", servers).gets_archive(faults=["cut"])
        for name in names:
            MISHAPS[name].cause(Victim(lab, name, servers))
        with watched(lab, playbook) as watch:
            run = watch.finish()
    for name in names:
        check(name, run, watch.failed_after)
    assert set(watch.failed_after) == set(names)
    assert lab.run("healthy", "/opt/gpufleet/jdk/bin/javac") == "javac 17"


@pytest.mark.slow
def test_a_lost_host_outside_the_limit_fails_no_other(make_lab):
    lab = make_lab(Node("new", ["gpu"]), Node("lost", ["gpu"]), vars={"nvidia_driver_state": "absent"})
    lab.stop("lost")
    assert play(lab, "playbooks/gpu.yml", "--limit", "new").ok().stats["new"]["ignored"] == 1
    assert Fleet(lab.inventory).apply(limit="new").ok


def launchers(lab, *names):
    lab.add(*(machines.node(name, "pj2_launcher") for name in names))
    for name in names:
        machines.use_packages(lab, name)


@pytest.fixture(scope="module")
def growth(make_lab):
    """While a job runs, a PJ2 cluster gets one node for each fault and a healthy one, and an old node a bad JDK."""
    lab = make_lab(machines.node("head", "pj2_tracker", "pj2_launcher"), vars=machines.SETTINGS)
    lab.vars["pj2_archive"] = miniature.archive(lab.folder / "miniature.jar")
    machines.use_packages(lab, "head")
    launchers(lab, "changing")
    play(lab, "site.yml").ok()
    cluster = Cluster(lab)
    daemons = cluster.pids(*OLD)

    launchers(lab, "healthy", *MISHAPS)
    with ExitStack() as servers:
        victims = {name: Victim(lab, name, servers) for name in MISHAPS}
        for name, victim in victims.items():
            MISHAPS[name].cause(victim)
        MISHAPS["corrupt"].cause(Victim(lab, "changing", servers))
        with cluster.holding("changing"), watched(lab, "site.yml") as watch:
            assert watch.wait_until(lambda: victims["vanishing"].server.requests), watch.finish().output
            victims["vanishing"].shell("ip link set eth0 down")
            run = watch.finish()
    return SimpleNamespace(lab=lab, cluster=cluster, daemons=daemons, run=run, seconds=watch.failed_after)


@pytest.mark.slow
@pytest.mark.parametrize("name", MISHAPS)
def test_the_cause_is_named(growth, name):
    check(name, growth.run, growth.seconds)


@pytest.mark.slow
def test_the_cluster_goes_on_working_and_the_healthy_node_joins(growth):
    assert set(growth.seconds) == {*MISHAPS, "changing"}, growth.run.output
    assert growth.cluster.pids(*OLD) == growth.daemons
    assert set(growth.cluster.nodes()) == {*OLD, "healthy"}
    assert set(proof_of(growth.run)["passed"]) >= {"head", "healthy"}
    assert "openjdk" in growth.lab.run("changing", "readlink", "/opt/gpufleet/jdk")
    assert growth.lab.address("healthy") in growth.lab.run("changing", "nft", "list", "table", "inet", "gpufleet_pj2")
    with growth.cluster.holding("healthy"):
        pass


@pytest.mark.slow
def test_no_host_that_can_be_reached_stays_locked_or_keeps_half_a_jdk(growth):
    script = "cat /var/lib/gpufleet/lock 2>/dev/null; ls -A /opt/gpufleet 2>/dev/null; true"
    reached = [name for name, mishap in MISHAPS.items() if mishap.code != "unreachable"]
    assert {name: growth.lab.run(name, "sh", "-c", script) for name in reached} == dict.fromkeys(reached, "")
    assert growth.lab.run("changing", "cat", "/var/lib/gpufleet/lock") == ""


@pytest.mark.slow
def test_nodes_join_once_their_faults_are_gone(growth):
    growth.lab.run("updating", "systemctl", "stop", "updating")
    growth.lab.run("full-usr", "mount", "-o", "remount,size=1g", "/usr/lib/jvm")
    play(growth.lab, "site.yml", "--limit", "head,updating,full-usr").ok()
    assert set(growth.cluster.nodes()) == {*OLD, "healthy", "updating", "full-usr"}
    assert growth.lab.run("full-usr", "dpkg", "--audit") == ""
