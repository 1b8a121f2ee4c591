"""`down`, `stop` and `start`."""

import pytest
from standins.aws.cloud import MASTER, nodes


def test_down_lists_asks_and_leaves_only_bystanders(cloud):
    cloud.ok("up", cluster="lab-2", nodes=[MASTER], s3_read=["data"])
    cloud.plant({"Name": "lab-worker", "gpufleet:node": "worker"})
    cloud.plant({"gpufleet:cluster": "Lab", "gpufleet:node": "worker"})
    bystanders = cloud.resources()
    cloud.ok("up", nodes=nodes(volumes_gb=[10]), s3_read=["data"])
    worker = cloud.instances("worker")[-1]
    cloud.ec2.stop_instances(InstanceIds=[worker.id])
    disk = worker.raw["BlockDeviceMappings"][1]
    cloud.ec2.detach_volume(VolumeId=disk["Ebs"]["VolumeId"], InstanceId=worker.id, Device=disk["DeviceName"])
    everything = cloud.resources()

    listed = cloud.ok("down", dry=True).changes
    assert len(listed) == len(everything - bystanders)
    (refusal,) = cloud.run("down").problems
    assert refusal.code == "not_confirmed" and worker.id in refusal.cause
    assert cloud.resources() == everything

    assert cloud.ok("down", confirm=True).changes == listed
    assert cloud.resources() == bystanders
    assert not cloud.ok("down").changes


@pytest.mark.slow
def test_a_cluster_comes_up_again_after_down(cloud):
    # One worker, since moto gives a profile only to the first instance of a launch.
    bare, wanted = cloud.resources(), {"nodes": nodes(count=1, volumes_gb=[10]), "s3_read": ["data"]}
    cloud.ok("up", **wanted)
    first = cloud.resources()
    cloud.ok("down", confirm=True)
    assert cloud.resources() == bare
    cloud.ok("up", **wanted)
    assert len(cloud.resources()) == len(first) and {item.state for item in cloud.instances()} == {"running"}
    assert not cloud.ok("up", **wanted).changes


def test_an_instance_that_joined_through_tags_is_stopped_but_never_destroyed(cloud):
    cloud.ok("up", nodes=[MASTER])
    group = cloud.instances()[0].raw["SecurityGroups"][0]["GroupId"]
    joined = cloud.plant({"gpufleet:cluster": "lab", "gpufleet:groups": "spark_worker"}, SecurityGroupIds=[group])
    assert not cloud.ok("up", nodes=[MASTER], confirm=True).changes
    cloud.ok("stop")
    run = cloud.ok("down", confirm=True)
    assert [(instance.id, instance.state) for instance in cloud.instances()] == [(joined, "stopped")]
    assert group in cloud.resources()
    assert [joined in warning.cause for warning in run.warnings] == [True, True]


def test_down_needs_no_right_to_iam_for_a_cluster_without_buckets(cloud):
    before = cloud.resources()
    cloud.ok("up", nodes=[MASTER])
    cloud.front.inject("GetInstanceProfile", "AccessDenied", 403)
    assert not cloud.ok("down", confirm=True).warnings
    assert cloud.resources() == before


def test_stop_and_start_keep_instances_and_disks(cloud):
    assert cloud.run("stop").codes == {"inventory_no_hosts"}
    cloud.ok("up")
    before = cloud.resources()
    assert len(cloud.ok("stop").changes) == 3
    assert cloud.resources() == {item.replace("running", "stopped") for item in before}
    assert not cloud.ok("stop").changes
    run = cloud.ok("start")
    assert cloud.resources() == before
    config = run.access.ssh_config.read_text()
    assert all(f"HostName {instance.raw['PublicIpAddress']}\n" in config for instance in cloud.instances())


def test_stop_terminates_spot_instances_only_with_consent(cloud):
    cloud.ok("up", nodes=nodes(spot=True))
    assert cloud.run("stop").codes == {"not_confirmed"}
    assert [instance.state for instance in cloud.instances()] == ["running"] * 3
    cloud.ok("stop", confirm=True)
    assert [(instance.node, instance.state) for instance in cloud.instances()] == [("master", "stopped")]
