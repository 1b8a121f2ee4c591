"""Spark's planner, on the surveys of a built cluster."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._spark import plan as spark
from support.built_clusters import BuiltCluster


@pytest.fixture
def cluster():
    return BuiltCluster("spark", 3)


def context(cluster, host, **settings):
    return cluster.planner().context(host, {**cluster.settings_of(host), **settings})


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"spark_master_web_port": 7077}, "inventory_value"),
        ({"spark_worker_memory": "30"}, "inventory_value"),
        ({"spark_properties": {"spark.authenticate": False}}, "inventory_spark_property"),
        ({"spark_properties": {"spark.ui.port": 0}}, "inventory_spark_property"),
        ({"spark_archive": "spark.tgz"}, "inventory_spark_archive"),
        ({"spark_state": "absent"}, "inventory_spark_state"),
    ],
)
def test_what_cannot_work_is_refused_on_the_master(cluster, settings, code):
    with pytest.raises(Refusal) as refusal:
        spark.plan(context(cluster, "head", **settings))
    assert refusal.value.problems[0].code == code


def test_drained_and_leaving_workers_are_not_waited_for_and_only_a_leaving_one_is_shut_out(cluster):
    cluster.survey("n1")["spark"]["drained"] = True
    cluster.survey("n2")["leaving"] = ["spark"]
    head = context(cluster, "head")
    (rules,) = (file["content"] for file in spark.managed(head)["files"] if file["path"].endswith(".nft"))
    assert spark.plan(head).values["serving"] == [] and "# n1" in rules and "# n2" not in rules


def test_a_worker_gets_no_release_that_a_master_outside_the_run_lacks(cluster):
    cluster.survey("head")["in_run"] = False
    for survey in map(cluster.survey, cluster.records):
        survey["pins"] = {"spark_version": "4.0.0"}
    with pytest.raises(Refusal, match="Include the master"):
        spark.plan(context(cluster, "n1", spark_version="4.0.0"))
