"""The playbooks and aws_ec2.yml under real Ansible. Nothing here connects to an instance."""

import json
import os
import subprocess
from importlib.metadata import version

import pytest
from integration.driver.helpers import gpufleet
from standins.aws.cloud import CIDR, MASTER, nodes
from support.ansible import play, play_role
from support.tools import BIN, REPO, cached, run

SETTINGS = {"ec2_cluster_nodes": nodes(count=1), "ec2_cluster_ssh_cidrs": [CIDR], "ec2_cluster_connect": False}
# AWS asks for these as part of other calls.
IMPLIED = {"iam:CreateServiceLinkedRole", "iam:PassRole", "iam:TagInstanceProfile", "iam:TagRole"}
# test_end_to_end.py sees this one made.
NEEDS_SSH = {"ec2-instance-connect:SendSSHPublicKey"}


def listing(*sources, command=("--list",)):
    arguments = [word for source in sources for word in ("-i", source)]
    return subprocess.run(
        [BIN / "ansible-inventory", *arguments, *command],
        cwd=REPO,
        env={**os.environ, "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "false", "PYTHONWARNINGS": "ignore"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


@pytest.fixture(params=["amazon.aws 10", pytest.param("amazon.aws 11", marks=pytest.mark.slow)])
def ansible(request):
    if request.param.endswith("10"):
        return {}
    core, boto3 = request.getfixturevalue("core_newest"), f"boto3=={version('boto3')}"
    install = [BIN / "uv", "pip", "install", "--quiet", "--python", core / "python", boto3, "--target"]
    assert " 11." in run(core / "ansible-galaxy", "collection", "list", "amazon.aws")
    return {"core": core, "env": {"PYTHONPATH": str(cached(boto3, lambda folder: run(*install, folder)))}}


def test_a_clusters_life_makes_exactly_the_calls_that_the_policy_allows(cloud, ansible, monkeypatch):
    before = cloud.resources()
    (cloud.folder / "aws").write_text("[research]\naws_access_key_id = research\naws_secret_access_key = x\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(cloud.folder / "aws"))
    inventory = cloud.inventory(SETTINGS, profile="research")
    changed = {
        "ec2_cluster_ssh_cidrs": ["2001:db8::/32"],
        "ec2_cluster_s3_read": ["data"],
        "ec2_cluster_tags": {"team": "vision"},
    }
    cloud.front.calls.clear()

    assert play(inventory, "playbooks/ec2_up.yml", **ansible).ok().changed
    assert play(inventory, "playbooks/ec2_stop.yml", **ansible).ok().changed
    assert play(inventory, "playbooks/ec2_up.yml", vars=changed, **ansible).ok().changed
    instance = cloud.front.backend.all_instances()[0]
    instance.block_device_mapping["/dev/sda1"].delete_on_termination = False
    broken = {"ec2_cluster_nodes": "{{ a_mistake }}", "ec2_cluster_confirm": True}
    assert play(inventory, "playbooks/ec2_down.yml", vars=broken, **ansible).ok().changed

    assert {call.access_key for call in cloud.front.calls} == {"research"}
    made = {f"{call.service}:{call.action}" for call in cloud.front.calls}
    made.discard("sts:GetCallerIdentity")  # It needs no right.
    policy = json.loads((REPO / "docs/ec2-iam-policy.json").read_text())
    assert {action for item in policy["Statement"] for action in item["Action"]} == made | IMPLIED | NEEDS_SSH
    assert cloud.resources() == before


def test_the_inventory_has_one_host_for_each_running_instance_of_its_cluster(cloud):
    cloud.ok("up", nodes=nodes(count=3), image="debian-12")
    cloud.plant({"gpufleet:cluster": "lab-2", "gpufleet:groups": "spark_worker"})
    tags = {"gpufleet:groups": "spark_client, mine", "gpufleet:user": "rocky", "Note": "{{ 6 * 7 }}"}
    joined = cloud.plant({"gpufleet:cluster": "lab", **tags})
    (master,), (stopped, *workers) = cloud.instances("master"), cloud.instances("worker")
    cloud.ec2.stop_instances(InstanceIds=[stopped.id])

    done = listing(cloud.inventory({"spark_version": "3.5.9"}))
    found = json.loads(done.stdout, object_hook=lambda item: item.get("__ansible_unsafe", item))
    hosts = found["_meta"]["hostvars"]
    assert found["spark_master"]["hosts"] == [f"master-{master.id}"]
    assert set(found["gpu"]["hosts"]) == set(found["spark_worker"]["hosts"]) == {item.name for item in workers}
    assert found["mine"]["hosts"] == [f"spark_client-{joined}"]
    assert len(hosts) == 4 and stopped.name in done.stderr
    assert sorted(host["ansible_user"] for host in hosts.values()) == ["admin", "admin", "admin", "rocky"]
    assert {host["spark_version"] for host in hosts.values()} == {"3.5.9"}
    assert hosts[master.name]["ansible_host"] == master.raw["PublicIpAddress"]
    assert "StrictHostKeyChecking=yes" in hosts[master.name]["ansible_ssh_common_args"]
    assert hosts[workers[0].name]["spark_local_dirs"] == ["/scratch/0"] and "spark_local_dirs" not in hosts[master.name]
    assert "6 * 7" not in done.stdout


@pytest.mark.parametrize(
    ("options", "unset", "words"),
    [
        ({"cluster": "*"}, [], "The cluster's name"),
        ({"regions": ["us-east-1"]}, [], "has no option regions"),
        ({}, ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "No AWS credentials"),
    ],
)
def test_an_unreadable_inventory_ends_the_run_in_one_line(cloud, monkeypatch, options, unset, words):
    for name in unset:
        monkeypatch.delenv(name)
    done = listing(cloud.inventory(**options))
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and words in line
    assert not cloud.front.calls


def test_two_clusters_are_never_mixed(cloud):
    done = listing(cloud.inventory(), cloud.inventory(name="other", cluster="other"))
    assert done.returncode and "Two EC2 inventories" in done.stderr
    run = play(cloud.inventory(), "playbooks/ec2_down.yml", vars={"gpufleet_cluster": "other"})
    assert run.codes == {"inventory_conflict"}


def test_site_says_that_no_instance_matches(cloud):
    run = play("aws_ec2.yml", "site.yml")
    assert run.rc and "No instance in us-east-1 has the tag gpufleet:cluster=gpufleet." in run.output


def test_a_pin_in_a_groups_own_variables_is_checked_before_the_launch(cloud):
    inventory = cloud.inventory({**SETTINGS, "ec2_cluster_nodes": [MASTER], "spark_version": "4.0", "jdk_version": 17})
    (inventory.parent / "group_vars/spark_master.yml").write_text("jdk_version: 8")
    run = play(inventory, "playbooks/ec2_up.yml")
    assert run.rc and "JDK 8" in run.output
    assert not cloud.instances()


@pytest.mark.parametrize(
    ("inventory", "launches"), [("aws_ec2.yml", 2), ("inventories/ec2_spark", 1), ("inventories/ec2_pj2", 3)]
)
def test_the_examples_need_only_an_address(cloud, inventory, launches):
    run = play(inventory, "playbooks/ec2_up.yml", "--check", vars={"ec2_cluster_ssh_cidrs": [CIDR]}).ok()
    (report,) = run.reports["localhost"]
    assert sum(change["what"].startswith("new instances") for change in report["changes"]) == launches
    assert not report["warnings"]


def test_the_role_runs_alone(cloud):
    given = {**SETTINGS, "ec2_cluster_nodes": [MASTER], "gpufleet_cluster": "alone"}
    assert play_role("localhost,", "ec2_cluster", "--check", "-c", "local", become=False, vars=given).ok().changed


@pytest.mark.parametrize(
    ("starter", "wishes", "launched"),
    [
        ("ec2_spark", [], "g4dn.2xlarge"),
        ("ec2_spark", ["--instance", "p4d.24xlarge", "--os", "debian-12"], "p4d.24xlarge"),
        ("ec2_pj2", ["--instance", "g5.2xlarge"], "g5.2xlarge"),
    ],
)
def test_what_init_writes_can_be_planned(cloud, tmp_path, starter, wishes, launched):
    assert gpufleet("init", starter, tmp_path / "fleet", *wishes).returncode == 0
    done = gpufleet("plan", "-i", tmp_path / "fleet", "-e", f"ec2_cluster_ssh_cidrs={CIDR}")
    assert done.returncode == 4 and launched in done.stdout, done.stdout + done.stderr
