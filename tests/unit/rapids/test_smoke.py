"""How a smoke query's output is judged. The GPU plans are written from the plugin's documentation."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._rapids.distribution import read_defaults
from ansible_collections.gpufleet.cluster.plugins.module_utils._rapids.proof import fault_in
from ansible_collections.gpufleet.cluster.plugins.module_utils._rapids.training import location

FINAL = ["AdaptiveSparkPlan isFinalPlan=true", "+- == Final Plan ==", "GpuColumnarToRow false"]
ON_GPU = ["+- GpuHashAggregate (keys=[])", "+- GpuFilter ((id#0L % 3) = 0), true"]
ON_CPU = ["+- *(2) HashAggregate(keys=[])", "+- *(1) Filter ((id#0L % 3) = 0)"]
INITIAL = ["+- == Initial Plan =="]


def output(plan, answer=166666833333, log=""):
    lines = [f"answer {answer}", *(f"plan {line}" for line in plan), "host 10.0.0.1"]
    return log + "".join(f"\ngpufleet-{line}\n" for line in lines)


@pytest.mark.parametrize("plan", [FINAL + ON_GPU + INITIAL + ON_CPU, ON_GPU])
def test_gpu_operators_in_the_executed_plan_pass(plan):
    assert fault_in(output(plan)) is None


@pytest.mark.parametrize(
    "plan",
    [
        [*FINAL, "GpuRowToColumnar", *ON_CPU],
        FINAL + ON_CPU + INITIAL + ON_GPU,
        [*FINAL, ON_CPU[0], ON_GPU[1]],
        ["AdaptiveSparkPlan isFinalPlan=false", *ON_GPU],
    ],
)
def test_anything_less_fails_with_the_plugins_reason(plan):
    reason = "!Exec <HashAggregateExec> cannot run on GPU because of something"
    assert reason in fault_in(output(plan, log=f"WARN GpuOverrides:\n  {reason}\n"))


def test_a_wrong_answer_or_an_error_fails():
    assert "not 166666833333" in fault_in(output(FINAL + ON_GPU, answer=7))
    assert "no CUDA device" in fault_in("scala> \ngpufleet-error CudaException: no CUDA device\n")


def test_sparks_defaults_are_read_as_java_reads_them_and_secrets_are_not(tmp_path):
    text = "\ufeffspark.master\tyarn \r\n# spark.jars=old\\\r\nspark.plugins = a,\\\r\n   b\r\n"
    text += "spark.driver.extraClassPath: /a\\:/b\r\nspark.authenticate.secret=hush"
    (tmp_path / "conf").write_bytes(text.encode())
    expected = {"spark.master": "yarn", "spark.plugins": "a,b", "spark.driver.extraClassPath": "/a:/b"}
    assert read_defaults(str(tmp_path / "conf")) == expected


def test_data_is_found_where_users_mean_it():
    given = ["/data/a b.csv", " s3://bucket/key ", "hdfs:///data", ""]
    assert list(map(location, given)) == ["file:///data/a b.csv", "s3a://bucket/key", "hdfs:///data", None]
    with pytest.raises(Refusal, match="relative"):
        location("data.csv")
