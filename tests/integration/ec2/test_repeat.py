"""Nothing doubles the fleet, and nothing but consent shrinks it."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2 import lease
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.aws import Account
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.cluster import tagging
from standins.aws.cloud import CIDR, MASTER, nodes
from support.tools import BIN, REPO


@pytest.fixture(autouse=True)
def no_settling(monkeypatch):
    monkeypatch.setattr(lease, "SETTLE_SECONDS", 0)


def ids(instances):
    return {instance.id for instance in instances}


def test_a_newer_image_or_another_type_launches_nothing_and_new_nodes_match_their_peers(cloud):
    cloud.ok("up")
    cloud.front.release += 1
    assert not cloud.ok("up").changes
    run = cloud.ok("up", nodes=nodes(instance_type="g5.xlarge"))
    assert not run.changes and "ec2_instance_differs" in {warning.code for warning in run.warnings}
    cloud.ok("up", nodes=nodes(count=3))
    assert len(cloud.instances("worker")) == 3
    assert len({instance.raw["ImageId"] for instance in cloud.instances("worker")}) == 1


def test_stopped_instances_are_started_and_terminated_ones_replaced(cloud):
    cloud.ok("up")
    stopped, lost = ids(cloud.instances("worker"))
    cloud.ec2.stop_instances(InstanceIds=[stopped])
    cloud.ec2.terminate_instances(InstanceIds=[lost])
    cloud.ok("up")
    assert [instance.state for instance in cloud.instances()] == ["running"] * 3
    assert stopped in ids(cloud.instances())


def test_lowering_a_count_needs_consent_and_takes_the_newest(cloud):
    cloud.ok("up", nodes=nodes(count=1))
    oldest = ids(cloud.instances())
    cloud.ok("up", nodes=nodes(count=3))
    newest = ids(cloud.instances()) - oldest

    assert cloud.run("up", nodes=nodes(count=1)).codes == {"not_confirmed"}
    assert cloud.run("up", nodes=nodes(name="renamed")).codes == {"not_confirmed"}
    assert cloud.run("up", nodes=[], confirm=True).codes == {"inventory_nodes"}
    assert cloud.run("up", nodes=nodes()[1:], confirm=True).codes == {"ec2_master_removal"}
    listed = cloud.ok("up", nodes=nodes(count=1), dry=True).changes
    assert {change.what for change in listed} == {f"instance worker-{name} (g4dn.xlarge)" for name in newest}
    assert ids(cloud.instances()) == oldest | newest

    cloud.ok("up", nodes=nodes(count=1), confirm=True)
    assert ids(cloud.instances()) == oldest


def test_runs_at_once_launch_one_fleet(cloud):
    cloud.front.lag = 2
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda name: cloud.ok("up", state_dir=str(cloud.folder / name)), "abc"))
    assert len(cloud.front.made("RunInstances")) == 2
    assert sorted(bool(run.changes) for run in runs) == [False, False, True]


def test_a_run_killed_after_its_first_launch_is_completed_by_the_next(cloud):
    settings = {"ec2_cluster_nodes": nodes(), "ec2_cluster_ssh_cidrs": [CIDR], "ec2_cluster_connect": False}
    command = [BIN / "ansible-playbook", "-i", cloud.inventory(settings), "playbooks/ec2_up.yml"]

    def kill(_):
        (held,) = (key for name, key in cloud.front.backend.key_pairs.items() if name.endswith(".lock"))
        (process,) = (tag["value"] for tag in held.get_tags() if tag["key"] == lease.PROCESS)
        os.kill(int(process.rpartition("/")[2]), signal.SIGKILL)

    cloud.front.after["RunInstances"] = kill
    assert subprocess.run(command, cwd=REPO, stdin=subprocess.DEVNULL, capture_output=True, timeout=300).returncode
    cloud.front.after.clear()
    first = ids(cloud.instances())
    assert len(first) == 2 and "key gpufleet-lab.lock" in cloud.resources()
    cloud.ok("up")
    assert ids(cloud.instances("worker")) == first and len(cloud.instances()) == 3
    assert "key gpufleet-lab.lock" not in cloud.resources()


def test_instances_that_show_late_win_over_their_replacements(cloud):
    cloud.front.lag = 2
    earlier = cloud.plant({"gpufleet:cluster": "lab", "gpufleet:node": "master"}, SubnetId=cloud.subnet_in("a"))
    cloud.front.lag = 0
    cloud.ok("up", nodes=[MASTER])
    assert len(cloud.front.made("RunInstances")) == 2
    assert ids(cloud.instances()) == {earlier}


@pytest.mark.parametrize(("seconds_left", "codes"), [(600, {"ec2_locked"}), (-5, set())])
def test_another_laptops_lock_holds_until_it_runs_out(cloud, seconds_left, codes):
    tags = {lease.LOCK: "lab", lease.HOLDER: "someone@laptop", lease.EXPIRES: str(time.time() + seconds_left)}
    cloud.ec2.create_key_pair(
        KeyName="gpufleet-lab.lock", KeyType="ed25519", TagSpecifications=tagging(tags, "key-pair")
    )
    run = cloud.run("down", timeout=1 if codes else 60)
    assert run.codes == codes
    assert all("someone@laptop" in problem.cause for problem in run.problems)


def test_a_run_that_lost_its_lock_stops(cloud, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0)
    account = Account("lab", None, None)
    with lease.held(account):
        account.heartbeat()
        cloud.ec2.delete_key_pair(KeyName="gpufleet-lab.lock")
        with pytest.raises(Refusal, match="another took over"):
            account.heartbeat()
