"""Real Spark with the real plugin, XGBoost and S3A, on one node. Only the GPU is replayed."""

import random
import textwrap

import boto3
import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._rapids.proof import SETTINGS
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids.keys import GONE
from gpufleet.lab import Node
from moto.s3.models import s3_backends
from moto.server import ThreadedMotoServer
from support import spark_fleets
from support.ansible import play, play_tasks
from support.tools import REPO

pytestmark = pytest.mark.slow

ACCESS_KEY, SECRET_KEY = "AKIADUMMYFORTESTS", "dummy/secret+for<tests>&only"
EXPLAIN_ONLY = {"spark.rapids.sql.mode": "explainOnly", "spark.rapids.skipGpuArchitectureCheck": True}
QUICK = {"rapids_xgboost_rounds": 30, "rapids_xgboost_max_depth": 6}
# A class file has each string whole, after its length.
IN_RAPIDS_CONF = """
import glob, sys, zipfile
jar = zipfile.ZipFile(glob.glob("/opt/rapids/rapids-4-spark_*.jar")[0])
classes = [jar.read(name) for name in jar.namelist() if name.endswith("/RapidsConf$.class")]
print(*(key for key in sys.argv[1:] if any(len(key).to_bytes(2, "big") + key.encode() in data for data in classes)))
"""


@pytest.fixture(scope="module", params=[("4.0.4", "26.08.1"), ("3.5.5", "25.04.0")], ids=lambda pair: pair[0])
def lab(request, make_lab):
    spark, plugin = request.param
    lab = make_lab(Node("node", ["spark_master", "spark_worker", "gpu"]))
    server = ThreadedMotoServer(ip_address=lab.gateway, port=0, verbose=False)
    server.start()
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    lab.vars.update(
        spark_version=spark,
        spark_users=["lab"],
        spark_worker_cores=2,
        spark_worker_memory="4g",
        spark_properties={
            "spark.executorEnv.AWS_EC2_METADATA_DISABLED": True,
            "spark.driver.extraJavaOptions": quick_start,
            "spark.executor.extraJavaOptions": quick_start,
        },
        rapids_version=plugin,
        rapids_properties=EXPLAIN_ONLY,
        rapids_xgboost=True,
        rapids_xgboost_device="cpu",
        rapids_s3=True,
        rapids_s3_endpoint=f"http://{lab.gateway}:{server.get_host_and_port()[1]}",
        rapids_s3_region="us-east-1",
        rapids_s3_access_key=ACCESS_KEY,
        rapids_s3_secret_key=SECRET_KEY,
    )
    lab.save()
    lab.run("node", "tee", "/etc/profile.d/no-metadata.sh", stdin=b"export AWS_EC2_METADATA_DISABLED=true\n")
    gpus = {"include_tasks": str(REPO / "tests/standins/nvidia_smi/install.yml"), "vars": {"standin_libcuda": False}}
    play_tasks(lab, [gpus]).ok()
    lab.installed = play(lab, "playbooks/spark.yml", "--skip-tags", "prove", "-vvv", "--diff").ok()
    yield lab
    server.stop()
    lab.stop("node")


@pytest.fixture(scope="module")
def s3(lab):
    keys = {"aws_access_key_id": ACCESS_KEY, "aws_secret_access_key": SECRET_KEY}
    client = boto3.client("s3", endpoint_url=lab.vars["rapids_s3_endpoint"], region_name="us-east-1", **keys)
    client.create_bucket(Bucket="data")
    yield client
    s3_backends.reset()  # moto's buckets belong to the process, not to a server.


def trained(lab, **settings):
    run = play(lab, "playbooks/xgboost.yml", vars=QUICK | settings).ok()
    facts = run.reports["node"][-1]["facts"]["training"]
    assert f"Accuracy: {facts['accuracy']}" in run.output
    print(facts)
    return facts


def test_the_plugin_and_its_shim_load_and_the_smoke_query_shows_why_no_gpu_was_used(lab):
    settings = {**EXPLAIN_ONLY, "spark.rapids.sql.exec.FilterExec": False}
    run = play(lab, "playbooks/spark.yml", vars={"rapids_properties": settings})
    assert run.codes == {"proof_failed"}, run.output
    (cause,) = [problem["cause"] for report in run.reports["node"] for problem in report["problems"]]
    print(cause)
    assert "ran on the CPU" in cause and "explain only mode" in cause
    assert "<FilterExec> cannot run on GPU because the Exec FilterExec has been disabled" in cause


def test_the_jar_knows_every_key_that_is_written_and_none_that_is_called_gone(lab):
    pins = {"rapids_version": lab.vars["rapids_version"], "rapids_xgboost": True}
    context = spark_fleets.cluster(gpu=spark_fleets.survey("T4"), **pins)
    written = {*spark_fleets.gpu_job(context), *spark_fleets.properties(spark_fleets.training(context)["command"])}
    keys = {key for key in (*written, *SETTINGS, "spark.rapids.shims-provider-override") if ".rapids." in key}
    assert len(keys) >= 5
    assert set(lab.run("node", "python3", "-c", IN_RAPIDS_CONF, *keys, *GONE).split()) == keys


def test_s3_keys_reach_no_log_command_line_or_open_file(lab):
    assert "dummy/secret" not in lab.installed.output
    search = "grep -rlsI dummy/secret /etc /opt/rapids /usr/local/bin /var/lib/gpufleet /var/log /proc/[0-9]*/cmdline"
    found = lab.run("node", "sh", stdin=f"{search.replace('dummy/', 'dumm[y]/')}; true".encode())
    assert found.split() == ["/etc/gpufleet/spark/core-site.xml"]
    assert lab.run("node", "stat", "-c", "%U:%G %a", found.strip()).strip() == "root:spark 640"
    assert "dummy/secret" not in lab.run("node", "journalctl")


def test_a_plain_job_reads_and_writes_s3_and_xgboost_trains_on_what_it_wrote(lab, s3):
    numbers = random.Random(1)
    points = [(numbers.random(), numbers.random()) for _ in range(3000)]
    rows = [f"{x:.4f};{y:.4f};{('low', 'middle', 'high')[int(3 * x)]}" for x, y in points]
    text = "\r\n".join(["\ufeffwidth.cm;height cm;kind", *rows, "0.1;NA;low", ""])
    s3.put_object(Bucket="data", Key="table.csv", Body=text.encode())
    job = """
        from pyspark.sql import SparkSession
        spark = SparkSession.builder.getOrCreate()
        table = spark.read.csv("s3a://data/table.csv", sep=";", header=True, nullValue="NA")
        table = table.toDF("x", "y", "kind").selectExpr("float(x) AS `width.cm`", "float(y) AS `height cm`", "kind")
        table.write.parquet("s3a://data/parquet")
    """
    lab.run("node", "tee", "/tmp/job.py", stdin=textwrap.dedent(job).encode())
    lab.run("node", "runuser", "--login", "lab", "--command", "spark-submit /tmp/job.py")
    assert "parquet/_SUCCESS" in [item["Key"] for item in s3.list_objects_v2(Bucket="data")["Contents"]]

    data = {"rapids_xgboost_data": "s3a://data/table.csv", "rapids_xgboost_eval_data": "s3a://data/parquet"}
    facts = trained(lab, rapids_xgboost_label="kind", **data)
    assert facts["evaluated_rows"] == 3001 and facts["accuracy"] > 0.99


def test_xgboost_nears_the_best_possible_accuracy_on_generated_data(lab):
    facts = trained(lab, rapids_xgboost_rows=50000)
    assert facts["device"] == "cpu" and 0.92 < facts["accuracy"] < 0.955


def test_a_table_that_cannot_be_trained_on_is_explained(lab):
    lab.run("node", "tee", "/var/tmp/my table.csv", stdin=b"name,size,label\nada,1,0\nbob,2,1\n")
    run = play(lab, "playbooks/xgboost.yml", vars={"rapids_xgboost_data": "/var/tmp/my table.csv"})
    assert run.codes == {"training_failed"} and "not numeric: name" in run.output, run.output


def test_xgboost_asked_for_on_gpus_never_trains_on_the_cpu(lab):
    automatic = {"rapids_xgboost_device": "auto"}
    run = play(lab, "playbooks/spark.yml", "--skip-tags", "prove", vars=automatic)
    if lab.vars["spark_version"].startswith("4"):
        assert run.codes == {"xgboost_cpu_only"} and not run.changed, run.output
    else:
        run.ok()
        assert "xgboost4j-spark-gpu_2.12" in lab.run("node", "ls", "/opt/rapids")
        refused = play(lab, "playbooks/xgboost.yml", vars=QUICK | automatic)
        assert refused.codes == {"training_failed"} and "would have used the CPU" in refused.output, refused.output
