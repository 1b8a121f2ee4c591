from dataclasses import replace
from xml.etree import ElementTree

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu import collect as gpus
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids import plan as rapids
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids import s3
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._spark.cluster import Cluster
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._spark.gpus import offer_of
from standins.nvidia_smi.build import build
from support.spark_fleets import cluster, files, gpu_job, properties, survey, training

KEYS = {"rapids_s3_access_key": "AKIDEXAMPLE", "rapids_s3_secret_key": "a<b&c/d+\n"}


def downloads(context):
    return [item["maven"] for item in rapids.plan(context).values["downloads"]]


def refusal(context):
    with pytest.raises(Refusal) as caught:
        rapids.plan(context)
    return caught.value.problems[0].code, str(caught.value)


class NoCommands:
    def get_bin_path(self, *arguments, **options):
        return None


def replayed(folder, **state):
    build(folder, **state)
    return survey("H100") | {"gpus": gpus.collect(NoCommands(), str(folder / "bin/nvidia-smi"), str(folder / "host"))}


def test_only_gpu_workers_size_the_executors_and_choose_the_plugin():
    context = cluster(head=survey("K80", cores=2), big=survey("T4", 4, 48, 192), cpu=survey(cores=2, memory_gib=4))
    assert downloads(context) == ["com.nvidia:rapids-4-spark_2.13:26.08.1:cuda12"]
    assert gpu_job(context)["spark.executor.cores"] == "12"


def test_a_cpu_cluster_gets_no_plugin_and_may_run_a_spark_that_none_supports():
    context = cluster(cpu=survey(), spark_version="4.0.5", rapids_s3=True, rapids_xgboost=True)
    assert [name.split(":")[1] for name in downloads(context)] == ["xgboost4j-spark_2.13", "hadoop-aws", "bundle"]
    assert list(files(context)) == ["/opt/rapids/cluster.json"]


def test_each_release_gets_the_keys_that_it_honours():
    old, new = (gpu_job(cluster(gpu=survey("V100"), rapids_version=pin)) for pin in ("25.04", "26.08"))
    assert old["spark.rapids.sql.concurrentGpuTasks"] == "2"
    assert "spark.rapids.sql.concurrentGpuTasks" not in new


def test_the_users_properties_win_and_lists_are_added_to():
    job = gpu_job(
        cluster(
            gpu=survey("T4"),
            spark_properties={"spark.executor.memory": "4g", "spark.plugins": "a.A", "spark.ssl.keyPassword": "hush"},
            rapids_properties={
                "spark.executor.cores": 2,
                "spark.driver.extraClassPath": ["/a.jar", "/b.jar"],
                "spark.executorEnv.CUDA_DEVICE_ORDER": None,
            },
        )
    )
    assert (job["spark.executor.memory"], job["spark.task.resource.gpu.amount"]) == ("4g", "0.5")
    assert job["spark.plugins"] == "a.A,com.nvidia.spark.SQLPlugin"
    assert job["spark.driver.extraClassPath"].startswith("/a.jar:/b.jar:/opt/rapids/rapids-4-spark_")
    assert not job.keys() & {"spark.executorEnv.CUDA_DEVICE_ORDER", "spark.ssl.keyPassword"}


def test_sparks_own_jars_come_before_the_aws_sdk():
    classpath = gpu_job(cluster(gpu=survey("T4"), rapids_s3=True))["spark.executor.extraClassPath"].split(":")
    assert classpath.index("/opt/gpufleet/spark/jars/*") < classpath.index("/opt/rapids/bundle-2.24.6.jar")


def test_xgboost_on_a_new_gpu_cluster_gets_the_gpu_build():
    context = cluster(a=survey("T4", 2), b=survey("T4"), cpu=survey(), rapids_xgboost=True)
    assert "ml.dmlc:xgboost4j-spark-gpu_2.12:3.4.0" in downloads(context)
    found = training(context)
    assert (found["device"], found["workers"], found["command"][0]) == ("gpu", 3, "/usr/local/bin/gpu-spark-shell")
    wanted = {"spark.task.resource.gpu.amount": "1", "spark.task.cpus": "4", "spark.rapids.memory.gpu.pool": "NONE"}
    assert properties(found["command"]).items() >= wanted.items()


def test_xgboost_never_takes_the_cpu_of_a_gpu_cluster_unasked():
    on_spark_4 = {"gpu": survey("T4", has={"spark": "4.0.4"}), "rapids_xgboost": True}
    code, message = refusal(cluster(**on_spark_4))
    assert code == "xgboost_cpu_only" and 'spark_version to "3.5.9"' in message and "rapids_xgboost_device" in message
    assert training(cluster(**on_spark_4, rapids_xgboost_device="cpu"))["device"] == "cpu"


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"rapids_properties": {"spark.hadoop.fs.s3a.secret.key": "x"}}, "inventory_secret_property"),
        ({"rapids_properties": {"executor.cores": 2}}, "inventory_property"),
        ({"rapids_s3": True, "rapids_s3_access_key": "x"}, "inventory_s3_keys"),
        (KEYS, "inventory_s3_keys"),
        ({"rapids_xgboost": True, "rapids_xgboost_device": "gpu"}, "inventory_xgboost_device"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, code):
    assert refusal(cluster(cpu=survey(), **settings))[0] == code


def test_a_rival_plugin_behind_a_wildcard_is_refused():
    head = survey()
    head["rapids"]["jars"] = ["rapids-4-spark_2.12-0.2.0.jar"]
    context = cluster(head, gpu=survey("T4"), spark_properties={"spark.executor.extraClassPath": "/opt/rapids/*"})
    assert refusal(context)[0] == "two_plugins"


def test_keys_are_in_hadoops_file_alone_and_without_them_no_provider_is_set():
    context = cluster(gpu=survey("T4"), rapids_s3=True, **KEYS)
    values = [element.text for element in ElementTree.fromstring(s3.key_file(context.settings)).iter("value")]
    assert values[:2] == ["AKIDEXAMPLE", "a<b&c/d+"]
    assert "AKIDEXAMPLE" not in repr((files(context), rapids.plan(context)))
    without = cluster(gpu=survey("T4"), rapids_s3=True).settings
    assert (s3.key_file(without), s3.properties(without)) == (None, {})


def test_mig_is_refused_with_the_reason(tmp_path):
    code, message = refusal(cluster(replayed(tmp_path, mig_instances=2), spark_gpu_hosts=["head"]))
    assert code == "mig_enabled" and "UUID" in message


@pytest.mark.parametrize(
    ("state", "count", "codes", "reboot"),
    [
        ({}, 2, [], False),
        ({"edits": [{"gpu": 0, "path": "compute_mode", "text": "Prohibited"}]}, 1, [], False),
        ({"failure": "not_loaded"}, 0, ["module_not_loaded"], False),
        ({"failure": "mismatch"}, 0, [], True),
    ],
)
def test_a_worker_offers_only_gpus_that_are_ready(tmp_path, state, count, codes, reboot):
    context = cluster(gpu=replayed(tmp_path, gpus=2, **state))
    offer = offer_of(Cluster(replace(context, host="gpu", survey=context.peers["gpu"])))
    assert (offer.gpus, [problem.code for problem in offer.problems], bool(offer.reboot)) == (count, codes, reboot)
