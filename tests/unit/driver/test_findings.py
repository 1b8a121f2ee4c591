"""The judgements that the driver makes itself: odd GPUs, and which failures count."""

from gpufleet import Gpu, Result, _outliers
from gpufleet._secrets import Mask, find
from gpufleet._tally import Tally


def flags(*gpus):
    return [gpu.flags for gpu in _outliers.flag([Gpu("h", str(n), **fields) for n, fields in enumerate(gpus)])]


def test_bandwidth_is_compared_within_a_model():
    a100, t4 = {"name": "A100"}, {"name": "T4", "h2d_gb_s": 6.0}
    found = flags({**a100, "h2d_gb_s": 25.0}, {**a100, "h2d_gb_s": 23.0}, {**a100, "h2d_gb_s": 11.5}, a100, t4)
    assert found == [(), (), ("host to device at 50% of its peers",), (), ()]


def test_of_two_gpus_the_slower_and_the_older_stands_out():
    found = flags({"d2d_gb_s": 900, "driver_version": "580.95"}, {"d2d_gb_s": 3000, "driver_version": "580.178"})
    assert found == [("driver 580.95 where others have 580.178", "on device at 30% of its peers"), ()]


def tally(*reports, rescued=0):
    """One host's result after steps with these reports. None is a stock task that fails."""
    counter = Tally()
    for report in reports:
        status = "failed" if report is None or "problems" in report else "ok"
        sent = [] if report is None else [{"format": 1, **report}]
        counter.take({"kind": "result", "host": "a", "step": "", "status": status, "reports": sent, "error": "stock"})
    counter.take({"kind": "end", "rescued": {"a": rescued}})
    return counter.result(Result("apply")).hosts["a"]


def test_a_rescue_that_explains_replaces_the_failure_that_it_explains():
    explained = {"problems": [{"code": "dkms", "cause": "No headers.", "remedy": ""}]}
    assert [problem.code for problem in tally(None, explained, rescued=1).problems] == ["dkms"]
    assert [problem.code for problem in tally(explained, None, rescued=1).problems] == ["dkms", "task_failed"]


def test_a_failed_gpu_stays_failed():
    reports = [{"facts": {"gpus": [{"uuid": "G", "status": status}]}} for status in ("passed", "failed", "passed")]
    assert tally(*reports).gpus[0].status == "failed"


def test_a_report_of_another_format_is_not_taken_for_success():
    assert tally({"format": 2}).problems[0].code == "report_format"


def test_secrets_are_known_by_name_and_hidden_line_by_line():
    variables = {"a_password": "1", "db": {"token": ["2"]}, "private_key": "x\ny", "key_name": "no", "bypass": "no"}
    assert list(find(variables)) == ["1", "2", "x\ny"]
    message = {"status": "ok", "error": "top\nbottom", "step": "ok"}
    assert Mask(["top\nbottom\n", "ok"]).data(message) == {
        "status": "ok",
        "error": "********\n********",
        "step": "********",
    }
