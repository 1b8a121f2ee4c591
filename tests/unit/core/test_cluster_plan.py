"""Which hosts of a built cluster enter the building plays."""

import pytest
from support.built_clusters import BuiltCluster

WORKER_UNITS = {"spark": "gpufleet-spark-worker.service", "htcondor": "condor.service"}
HEAD_UNITS = {"spark": "gpufleet-spark-master.service", "htcondor": "condor.service"}
LISTS = {"spark": ("spark.master", "workers"), "htcondor": ("htcondor.manager", "machines")}


@pytest.fixture(params=["spark", "htcondor"])
def cluster(request):
    return BuiltCluster(request.param, 4)


def entering(cluster):
    return {host: sorted(targets) for host, targets in cluster.differences().items()}


def test_no_host_of_an_unchanged_cluster_enters_and_each_is_reported(cluster):
    assert cluster.differences() == {}
    assert cluster.target in cluster.planner().plan()["n1"].reports[cluster.target]["facts"]["versions"]


@pytest.mark.parametrize("drift", [{"content": "edited"}, {"mode": 0o777}, {"owner": "ann"}])
def test_drift_in_any_managed_file_is_found_on_that_host_alone(cluster, drift):
    paths = cluster.survey("n2")["managed"]["paths"]
    files = [path for path, found in paths.items() if found and "content" in found]
    for path in files:
        kept, paths[path] = paths[path], {**paths[path], **drift}
        assert entering(cluster) == {"n2": [cluster.target]}, path
        paths[path] = kept
    assert len(files) > 10


@pytest.mark.parametrize("state", [{"healthy": False}, {"current_files": []}])
def test_a_stopped_or_stale_worker_enters_alone_and_a_head_takes_all_along(cluster, state):
    cluster.survey("n2")["managed"]["units"][WORKER_UNITS[cluster.target]] |= state
    assert list(entering(cluster)) == ["n2"]
    cluster.survey("head")["managed"]["units"][HEAD_UNITS[cluster.target]] |= state
    assert list(entering(cluster)) == ["head", "n1", "n2", "n3"]


def test_a_worker_that_the_scheduler_lacks_enters_and_all_do_if_it_does_not_answer(cluster):
    collector, key = LISTS[cluster.target]
    cluster.survey("head")[collector][key][0][1] = "down"
    assert list(entering(cluster)) == ["n1"]
    cluster.survey("head")[collector][key] = None
    assert len(entering(cluster)) == 4


def test_a_sick_gpu_sends_its_host_through_the_scheduler_too():
    cluster = BuiltCluster("spark", 3)
    cluster.survey("n1")["gpu_validate"]["xids"] = [["0000:10:00.0", 79]]
    assert entering(cluster) == {"n1": ["gpu", "spark"]}
    assert "Xid 79" in cluster.differences()["n1"]["gpu"][0]


def test_a_job_default_changes_files_everywhere_and_restarts_nothing():
    cluster = BuiltCluster("spark", 3)
    cluster.settings["spark_properties"] = {"spark.sql.shuffle.partitions": 7}
    plans = cluster.planner().plan().values()
    assert all(plan.differences == {"spark": ["spark: /etc/gpufleet/spark/spark-defaults.conf"]} for plan in plans)
    assert not any(plan.disrupts for plan in plans)


def test_a_secret_that_was_replaced_on_the_head_is_found_on_every_host(cluster):
    head = cluster.survey("head")
    if cluster.target == "spark":
        head["spark.master"]["secret"] = "fingerprint-other"
    else:
        head["htcondor.manager"]["tokens"] = None
    assert len(entering(cluster)) == 4


def test_a_refusal_sends_the_host_to_the_role_that_will_report_it():
    cluster = BuiltCluster("spark", 2)
    cluster.settings["spark_secret"] = "short"
    assert "shorter than" in cluster.differences()["n1"]["spark"][0]


def test_a_head_whose_driver_may_reboot_it_takes_its_workers_along():
    cluster = BuiltCluster("spark", 3, head_has_gpus=True)
    assert entering(cluster) == {}
    cluster.survey("head")["gpus"]["loaded"] = {"version": "570.1", "flavor": "open"}
    assert entering(cluster) == {"head": ["gpu", "spark"], "n1": ["spark"], "n2": ["spark"]}


def test_files_that_were_not_surveyed_are_never_taken_for_unchanged(cluster):
    del cluster.survey("n1")["managed"]
    assert list(entering(cluster)) == ["n1"]
