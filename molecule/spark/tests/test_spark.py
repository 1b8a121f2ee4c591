import hashlib
import json
import subprocess

import pytest
from gpufleet.lab import Node
from support.ansible import play
from support.rollouts import node_states
from support.waiting import eventually

SECRET = "/etc/gpufleet/secrets/spark"
# Holds one core until its file is removed, and then shows that its executor still works.
HOLDER = """
import os, time
from pyspark import SparkContext
spark = SparkContext(appName="holder")
spark.parallelize([1], 1).count()
open("/tmp/holding", "w").close()
while os.path.exists("/tmp/holding"):
    time.sleep(0.2)
print("sum", spark.parallelize(range(101), 2).sum())
"""
CONNECT = "import socket, sys; print(socket.socket().connect_ex((sys.argv[1], int(sys.argv[2]))) == 0)"


def connects(lab, source, target, port):
    script = f"import socket; socket.setdefaulttimeout(1); {CONNECT}"
    return lab.run(source, "python3", "-c", script, lab.address(target), str(port)).strip() == "True"


def master_page(lab):
    script = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read().decode())"
    return json.loads(lab.run("master", "python3", "-c", script, f"http://{lab.address('master')}:8080/json/"))


def pids(lab):
    units = {"master": "master", "worker1": "worker", "worker2": "worker"}
    return {
        name: lab.run(name, "systemctl", "show", "-P", "MainPID", f"gpufleet-spark-{unit}")
        for name, unit in units.items()
    }


def facts(run, name):
    return [report["facts"][name] for reports in run.reports.values() for report in reports if name in report["facts"]]


def test_daemons_are_unprivileged_and_listen_privately(lab):
    for name, pid in pids(lab).items():
        assert lab.run(name, "stat", "-c", "%U", f"/proc/{pid.strip()}").strip() == "spark"
    assert connects(lab, "worker1", "master", 7077)
    assert lab.run("master", "python3", "-c", CONNECT, "127.0.0.1", "7077").strip() == "False"
    assert not connects(lab, "master", "master", 6066)


@pytest.mark.parametrize(("target", "port"), [("master", 8080), ("worker1", 8081)])
def test_pages_are_for_the_cluster_alone(lab, target, port):
    assert connects(lab, "worker2", target, port)
    assert connects(lab, "outsider", target, 22)
    assert not connects(lab, "outsider", target, port)


def test_pages_stay_closed_when_the_hosts_own_firewall_reloads(lab):
    lab.run("master", "systemctl", "restart", "nftables")
    assert not connects(lab, "outsider", "master", 8080)


def test_only_the_group_gets_the_secret(lab, node):
    secret = lab.run("master", "cat", SECRET)
    assert len(secret) == 64
    refused = node("master").run("sudo -u nobody spark-submit --version")
    assert refused.rc == 1 and "spark_users" in refused.stderr
    places = "/etc /opt/gpufleet/spark/conf /usr/local/bin /var/lib/gpufleet /proc/[0-9]*/cmdline"
    for name in ("master", "worker1"):
        assert (
            lab.run(
                name,
                "runuser",
                "-u",
                "nobody",
                "--",
                "sh",
                "-c",
                f"grep -rlsFf - {places}; true",
                stdin=secret.encode(),
            )
            == ""
        )


def test_a_wrong_secret_is_turned_away(lab, node):
    master = f"spark://{lab.address('master')}:7077"
    # Spark's own client for killing drivers asks the master at once, where a job would retry for a minute.
    options = "-Dspark.authenticate=true -Dspark.authenticate.secret=not-the-secret -Dspark.rpc.askTimeout=20s"
    client = f"/opt/gpufleet/spark/bin/spark-class {options} org.apache.spark.deploy.Client kill {master} driver-0"
    refused = node("worker1").run(client)
    assert refused.rc != 0
    assert "DIGEST-MD5: digest response format violation" in refused.stdout + refused.stderr


def test_a_dry_run_of_a_finished_cluster_finds_nothing(lab):
    assert play(lab, "site.yml", "--check").ok().changed == 0


def test_running_work_is_left_alone_while_the_cluster_changes_and_grows(lab):
    lab.run("master", "tee", "/tmp/holder.py", stdin=HOLDER.encode())
    submit = "spark-submit --total-executor-cores 1 --executor-memory 512m /tmp/holder.py >/tmp/holder.log 2>&1"
    lab.run("master", "setsid", "--fork", "runuser", "--login", "lab", "--command", submit)
    eventually(lambda: lab.run("master", "find", "/tmp", "-maxdepth", "1", "-name", "holding"))
    before, secret = pids(lab), lab.run("master", "cat", SECRET)

    held = play(lab, "site.yml", "--skip-tags", "prove", vars={"spark_daemon_memory": "300m"}).ok()
    assert held.changed == 0
    assert [item["what"] for report in held.reports["master"] for item in report["pending"]] == [
        "gpufleet-spark-master.service"
    ]

    lab.add(Node("worker3", ["spark_worker"]))
    grown = play(lab, "site.yml", "--limit", "worker3").ok()
    (proof,) = facts(grown, "proof")
    assert "worker3" in proof["passed"] and len(proof["passed"]) == 3
    assert (pids(lab), lab.run("master", "cat", SECRET)) == (before, secret)

    lab.run("master", "rm", "/tmp/holding")
    eventually(lambda: not master_page(lab)["activeapps"])
    assert "sum 5050" in lab.run("master", "cat", "/tmp/holder.log")


def test_an_idle_cluster_takes_a_tarball_a_new_secret_and_repairs(lab, tmp_path):
    version = lab.run("master", "readlink", "/opt/gpufleet/spark").strip().rpartition("-")[2]
    lab.run("master", "tar", "-cf", "/var/tmp/spark.tar", "-C", "/opt/gpufleet", f"spark-{version}")
    tarball = tmp_path / "spark.tar"
    lab.run("worker1", "systemctl", "stop", "gpufleet-spark-worker")
    lab.run("worker2", "nft", "delete", "table", "inet", "gpufleet_spark")  # A flush would take Docker's DNS too.
    subprocess.run(["docker", "cp", f"{lab.container('master')}:/var/tmp/spark.tar", tarball], check=True)
    checksum = f"{hashlib.sha512(tarball.read_bytes()).hexdigest()}  spark.tar\n"
    secret = "a user's \\ own $ecret = with spaces"
    lab.vars.update(spark_secret=secret)
    lab.save()
    settings = {"spark_archive": tarball, "spark_archive_checksum": checksum, "spark_version": version}

    changed = play(
        lab,
        "site.yml",
        "-vv",
        "--diff",
        vars={**settings, "gpufleet_download_dir": "/var/tmp", "gpufleet_keep_downloads": False},
    ).ok()
    assert "own $ecret" not in changed.output
    (proof,) = facts(changed, "proof")
    assert {"worker1", "worker2"} <= set(proof["passed"]) and not proof["unproved"]
    assert lab.run("worker1", "readlink", "/opt/gpufleet/spark").strip().endswith(checksum[:8])
    assert not connects(lab, "outsider", "worker2", 8081)


def test_a_worker_leaves_and_comes_back_and_then_the_cluster_goes(lab, tmp_path):
    def leftovers(name):
        places = "/opt/gpufleet /etc/gpufleet /usr/local/bin /etc/profile.d /etc/systemd/system /usr/lib/jvm"
        found = lab.run(
            name, "sh", "-c", f"find {places} ! -type d 2>/dev/null | grep -E 'spark|gpufleet|bin/java'; true"
        )
        return found.split()

    gone = {"spark_state": "absent", "jdk_state": "absent"}
    assert play(lab, "site.yml", "--limit", "master,worker1", vars={"jdk_state": "absent"}).codes == {
        "inventory_jdk_state"
    }
    (tmp_path / "master.ini").write_text("master spark_state=absent\n")
    assert play(lab, "site.yml", "-i", tmp_path / "master.ini", "--limit", "master").codes == {"inventory_spark_state"}

    play(lab, "site.yml", "--limit", "worker2", vars=gone).ok()
    assert leftovers("worker2") == []
    assert lab.run("worker2", "ls", "/var/lib/gpufleet/spark/work")
    status = play(lab, "playbooks/status.yml")
    assert status.codes == {"node_down"} and node_states(status).items() >= {("worker1", "ready"), ("worker2", "down")}

    (proof,) = facts(play(lab, "site.yml", "--limit", "worker2").ok(), "proof")
    assert "worker2" in proof["passed"]

    play(lab, "site.yml", vars=gone).ok()
    assert leftovers("master") == ["/etc/gpufleet/secrets/spark"]
    assert play(lab, "site.yml", vars=gone).ok().changed == 0
