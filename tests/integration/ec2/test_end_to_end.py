"""Real SSH, systemd and Spark in lab containers, which stand at the private addresses of moto's instances."""

import json
import shlex
import subprocess

import pytest
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.boot import Boot
from gpufleet.lab import Node
from standins.aws.machines import USER, Machines
from support.tools import BIN, REPO, run

SPARK = "3.5.9"
JOB = """
import os
from pyspark import SparkContext

with SparkContext() as spark:
    total, scratch = spark.range(100).sum(), spark.range(1).map(lambda _: os.environ["SPARK_LOCAL_DIRS"]).first()
    said = f"RESULT {spark.version} {spark.master} {total} SCRATCH {scratch}"
print(said)  # In one piece and last, so that no line of Spark's log lands inside it.
"""
ONE = {"name": "spark", "instance_type": "m5d.large", "groups": ["spark_master", "spark_worker"]}


def hosts_of(inventory, machines):
    """Every test calls this before Ansible connects."""
    listed = subprocess.run([BIN / "ansible-inventory", "-i", inventory, "--list"], cwd=REPO, capture_output=True)
    hosts = json.loads(listed.stdout, object_hook=lambda item: item.get("__ansible_unsafe", item))["_meta"]["hostvars"]
    assert hosts and {host["ansible_host"] for host in hosts.values()} <= machines.addresses
    return hosts


def gpufleet(*arguments):
    return json.loads(subprocess.run([BIN / "gpufleet", *arguments, "--json"], capture_output=True, text=True).stdout)


def test_from_an_empty_account_to_a_spark_job_and_back(cloud, make_lab):
    lab = make_lab(image="debian:12")
    cloud.plant({"Name": "bystander"})
    machines = Machines(cloud.front, lab, cloud.ssh / "allowed")
    bystanders = cloud.resources()
    variables = {
        "ec2_cluster_nodes": [ONE],
        "ec2_cluster_image": "debian-12",
        "ec2_cluster_subnets": [machines.subnet],
        "ec2_cluster_ssh_cidrs": [lab.gateway],
        "spark_version": SPARK,
        "spark_users": [USER],
        "spark_daemon_memory": "256m",
        "gpufleet_keep_downloads": True,
        "ansible_control_path_dir": str(lab.connections),
    }
    inventory = cloud.inventory(variables)

    assert "1 x m5d.large" in json.dumps(gpufleet("plan", "-i", inventory))
    assert cloud.resources() == bystanders
    told = run(BIN / "gpufleet", "up", "-i", inventory)
    (name,) = hosts_of(inventory, machines)
    run(BIN / "ansible-playbook", "site.yml", "-i", inventory, cwd=REPO)

    # The stop leaves the instance storage empty.
    (instance,) = cloud.instances("spark")
    lab.run(instance.id, "rm", "-r", "/scratch")
    run(BIN / "gpufleet", "stop", "-i", inventory)
    run(BIN / "gpufleet", "start", "-i", inventory)
    login = shlex.split(told.partition("Log in: ")[2].splitlines()[0])
    assert login[-1] == name
    lab.run(instance.id, "tee", "/tmp/job.py", stdin=JOB.encode())
    job = run(*login, "timeout 300 spark-submit /tmp/job.py")
    assert f"RESULT {SPARK} spark://{instance.raw['PrivateIpAddress']}:7077 4950" in job
    assert "SCRATCH /scratch/0/spark/" in job
    assert lab.run(instance.id, "stat", "--format=%U %a", "/scratch/0/spark").split() == ["spark", "700"]

    run(BIN / "gpufleet", "down", "--yes", "-i", inventory)
    assert cloud.resources() == bystanders


def test_a_bastion_a_second_admin_a_lifetime_and_a_changed_host_key(cloud, make_lab):
    lab = make_lab(Node("bastion", in_inventory=False), image="debian:12")
    machines = Machines(cloud.front, lab, cloud.ssh / "allowed")
    bastion = lab.address("bastion")
    (cloud.ssh / "config").write_text(lab.ssh_config.read_text().replace("Host *", f"Host {bastion}"))
    usual = {"nodes": [ONE], "image": "debian-12", "subnets": [machines.subnet], "bastion": bastion, "connect": True}

    first = cloud.ok("up", **usual, lifetime_hours=8)
    (instance,) = cloud.instances()
    assert "sleep 28800" in lab.run(instance.id, "pgrep", "-a", "sleep")
    assert first.access.known() == {instance.id}
    assert not cloud.ok("up", **usual, lifetime_hours=8).changes

    # Another laptop, with no file of the first. It is let in once through Instance Connect, and then by its own key.
    key_pair = cloud.front.backend.key_pairs["gpufleet-lab"]
    second = {**usual, "state_dir": str(cloud.folder / "second laptop")}
    cloud.ok("up", **second)
    machines.forget_pushed_keys()
    assert len(cloud.front.made("SendSSHPublicKey")) == 1
    assert cloud.front.backend.key_pairs["gpufleet-lab"] is key_pair
    assert "gpufleet-lifetime" not in lab.run(instance.id, "systemctl", "list-units", "--all")
    inventory = cloud.inventory({"ansible_ssh_args": ""}, state_dir=second["state_dir"], bastion=bastion)
    hosts_of(inventory, machines)
    origin = [BIN / "ansible", "-i", inventory, "ec2", "-m", "raw", "-a", "echo from $SSH_CLIENT"]
    assert f"from {bastion} " in run(*origin, cwd=REPO)

    # Without Instance Connect, a third is let in by being listed, until the list drops it.
    cloud.front.inject("SendSSHPublicKey", "AccessDeniedException")
    third = {**usual, "state_dir": str(cloud.folder / "third")}
    (problem,) = cloud.run("up", **third, timeout=1).problems
    key = (cloud.folder / "third/id_ed25519.pub").read_text().strip()
    assert key in problem.remedy
    cloud.ok("up", **usual, admin_keys=[key])
    cloud.ok("up", **third, admin_keys=[key])
    cloud.ok("up", **usual)
    assert cloud.run("up", **third, timeout=1).codes == {"ec2_ssh_failed"}

    renew = "k=/etc/ssh/ssh_host_ed25519_key; rm $k; ssh-keygen -qt ed25519 -N '' -f $k; systemctl restart ssh"
    lab.run(instance.id, "sh", "-ec", renew)
    assert cloud.run("up", **usual).codes == {"ec2_host_key_changed"}
    with pytest.raises(AssertionError, match="Host key verification failed"):
        run(*origin, cwd=REPO)

    lab.run(instance.id, "sh", stdin=Boot([], lifetime_seconds=2).script(key, USER, 0).encode())
    run("docker", "wait", lab.container(instance.id), timeout=120)
