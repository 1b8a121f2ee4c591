"""What users have put on a node stays theirs."""

import pytest
from integration.live.cluster import SPARK, items

HOME = f"/opt/gpufleet/spark-{SPARK}"
THEIRS = (
    f"{HOME}/jars/mine.jar",
    "/etc/gpufleet/spark/hive-site.xml",
    "/opt/gpufleet/spark-notebooks/a.ipynb",
    "/opt/gpufleet/jdk-notes/a.txt",
    "/opt/gpufleet/pj2-builds/mine.jar",
    "/opt/gpufleet/pj2/mine.jar",
)


def test_a_removal_takes_only_what_gpufleet_put_there(cluster):
    cluster.shell("w2", "; ".join(f"mkdir -p $(dirname {path}); echo '<configuration/>' >{path}" for path in THEIRS))
    paths = cluster.shell("w2", f"realpath {' '.join(THEIRS)}").split()
    try:
        cluster.run("site", "--limit=w2", spark_state="absent", pj2_state="absent", jdk_state="absent").ok()
        left = cluster.shell("w2", "find /opt/gpufleet /etc/gpufleet ! -type d").split()
        assert sorted(left) == sorted(paths) and "spark" not in cluster.shell("w2", "id lab")
    finally:
        cluster.run("site", "--limit=w2", pj2_archive=str(cluster.archive)).ok()
    assert cluster.shell("w2", f"cat {THEIRS[0]}; rm {' '.join(paths)}") == "<configuration/>"


def test_a_plan_for_another_release_names_the_jars_that_it_would_leave_behind(cluster):
    cluster.shell("w1", f"echo mine >{THEIRS[0]}")
    try:
        planned = cluster.run("spark", "--check", spark_version="4.0.1", rapids_state="absent").ok()
        assert ["jars/mine.jar" in item["cause"] for item in items(planned, "warnings", "w1")] == [True]
    finally:
        cluster.shell("w1", f"rm {THEIRS[0]}")


def test_scratch_space_never_takes_over_somebodys_folder(cluster):
    cluster.shell("w1", "install -d -o lab /data/spark")
    assert cluster.run("spark", "--limit=w1", spark_local_dirs=["/data"]).codes == {"path_taken"}
    assert cluster.shell("w1", "stat -c '%U %a' /data/spark") == "lab 755"


@pytest.mark.parametrize("target", ["spark", "pj2", "htcondor"])
def test_a_head_is_not_removed_alone_by_a_limit(cluster, target):
    refused = cluster.run(target, "--limit=head", "--check", **{f"{target}_state": "absent"})
    assert refused.codes == {f"inventory_{target}_state"} and "w1, w2" in refused.output


def test_the_tracker_is_not_removed_from_under_its_launchers(cluster):
    refused = cluster.run("pj2", "--limit=head", "--check", pj2_tracker_state="absent")
    assert refused.codes == {"inventory_pj2_tracker_state"} and "pj2_launcher on head, w1, w2" in refused.output
