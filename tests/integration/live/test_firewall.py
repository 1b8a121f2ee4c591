"""Ports that have no other protection stay closed to an outsider."""

import pytest
from integration.live.cluster import PJ2_WEB_PORT, items
from support.waiting import eventually

WORKER, TRACKER = "gpufleet-spark-worker.service", "gpufleet-pj2-tracker.service"


def unwanted(run, host):
    return [item["remedy"] for item in items(run, "warnings", host) if item["code"] == "daemon_unwanted"]


def test_a_worker_that_has_become_a_client_stays_guarded_and_is_reported(cluster):
    with cluster.regrouped(w2=["spark_client"]):
        run = cluster.run("spark", "--limit=w2").ok()
        assert not cluster.is_open("w2", 8081)
        (remedy,) = unwanted(run, "w2")
        cluster.shell("w2", remedy.split("`")[1])
        assert not unwanted(cluster.run("spark", "--limit=w2", "--check").ok(), "w2")
    cluster.lab.run("w2", "systemctl", "enable", "--now", WORKER)


def test_a_tracker_moves_as_planned_and_the_old_one_stays_guarded(cluster):
    try:
        with cluster.regrouped(head=["pj2_launcher"], w1=["pj2_tracker", "pj2_launcher"]):
            assert cluster.run("pj2", "--check").ok().changed
            run = cluster.run("pj2").ok()
            assert not cluster.is_open("head", PJ2_WEB_PORT) and not cluster.is_open("w1", PJ2_WEB_PORT)
            assert [TRACKER in remedy for remedy in unwanted(run, "head")] == [True]
    finally:
        cluster.shell("w1", f"systemctl disable --now {TRACKER} || true")
        cluster.run("pj2").ok()


@pytest.mark.parametrize(
    "slip",
    [
        "nft -f /etc/nftables.conf",
        "systemctl start nftables; systemctl stop nftables",
        "nft flush table inet gpufleet_pj2",
    ],
)
def test_the_guard_comes_back_by_itself(cluster, slip):
    def rules():
        return cluster.shell("head", "nft list ruleset")

    cluster.shell("head", slip)
    try:
        eventually(lambda: rules().count("jump members") == 2, 10)
        assert not cluster.is_open("head", 8080) and not cluster.is_open("head", PJ2_WEB_PORT)
    finally:
        cluster.shell("head", "systemctl reload gpufleet-pj2-firewall gpufleet-spark-firewall")


def test_the_guard_follows_a_jobs_page_and_covers_spark_connect(cluster):
    ports = (5050, 5066, 15002, 5067)
    for port in ports:
        cluster.shell("w1", f"systemd-run --collect --unit=page-{port} python3 -m http.server -d /mnt {port}")
    try:
        cluster.run("spark", "--limit=w1", spark_properties={"spark.ui.port": 5050}).ok()
        assert [cluster.is_open("w1", port) for port in ports] == [False, False, False, True]
    finally:
        cluster.shell("w1", "systemctl stop 'page-*'")
        cluster.run("spark", "--limit=w1").ok()


def test_an_idle_master_moves_its_page_and_frees_the_old_port(cluster):
    try:
        run = cluster.run("spark", spark_master_web_port=8090).ok()
        assert not items(run, "pending", "head") and not cluster.is_open("head", 8090)
        assert "8080" not in cluster.shell("head", "nft list table inet gpufleet_spark")
    finally:
        cluster.run("spark").ok()
