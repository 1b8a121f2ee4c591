from pathlib import Path

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu import nvidia_smi
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu.probe import reason_to_skip

MEMORY = "fb_memory_usage/"


@pytest.fixture
def probe(module, host, tmp_path):
    """Probes a host of two GPUs, with `fault` and `edits` on the first. Returns the outcome and what was opened."""

    def run(fault="", edits=(), timeout=60, **settings):
        edits = [{"gpu": 0, "path": path, "text": text} for path, text in dict(edits).items()]
        executable, log = host(gpus=2, edits=edits, **settings)["executable"], tmp_path / "opened"
        log.touch()
        outcome = module(
            "cuda_probe",
            {"executable": executable, "timeout": timeout},
            STANDIN_CUDA_FAULT=fault,
            STANDIN_CUDA_DEVICE=nvidia_smi.read(executable, 60)["gpus"][0]["uuid"] or "",
            STANDIN_CUDA_LOG=str(log),
            CUDA_VISIBLE_DEVICES="",
        )
        return outcome, log.read_text().split()

    return run


def statuses(outcome):
    return [gpu["status"] for gpu in outcome["gpus"]]


def test_each_gpu_is_opened_alone_and_measured(probe):
    outcome, opened = probe()
    assert opened == [gpu["uuid"] for gpu in outcome["gpus"]]
    assert outcome["gpufleet"]["facts"]["gpus"] == outcome["gpus"]
    for gpu in outcome["gpus"]:
        assert (gpu["status"], gpu["correct"]) == ("passed", True)
        assert (gpu["h2d_gb_s"], gpu["d2h_gb_s"], gpu["d2d_gb_s"]) == pytest.approx((10, 10, 20))


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        ("cuLaunchKernel:wrong", "cuda_wrong_result", "wrong result"),
        ("cuMemcpyDtoDAsync_v2:wrong", "cuda_wrong_result", "wrong result"),
        ("cuCtxSynchronize:crash", "cuda_crashed", "died"),
        ("cuInit:802", "cuda_error", "fabricmanager"),
        ("cuCtxCreate_v2:46", "cuda_error", "cuCtxCreate_v2"),
        ("cuEventSynchronize:719", "cuda_error", "(719)"),
    ],
)
def test_a_broken_gpu_fails_and_the_next_is_still_tested(probe, fault, code, words):
    outcome, _ = probe(fault)
    assert [problem["code"] for problem in outcome["problems"]] == [code]
    assert words in outcome["msg"]
    assert statuses(outcome) == ["failed", "passed"]


def test_a_hung_gpu_does_not_hang_the_run(probe):
    outcome, _ = probe("cuCtxSynchronize:hang", timeout=5)
    assert [problem["code"] for problem in outcome["problems"]] == ["cuda_timeout"]
    assert statuses(outcome) == ["failed", "passed"]


@pytest.mark.parametrize(
    ("fault", "edits"),
    [
        ("cuMemAlloc_v2:2", {}),
        ("cuCtxCreate_v2:46", {"compute_mode": "Exclusive_Process"}),
        ("cuCtxCreate_v2:801", {"gpu_virtualization_mode/virtualization_mode": "VGPU"}),
    ],
)
def test_a_gpu_that_turns_out_to_be_taken_or_barred_is_skipped(probe, fault, edits):
    outcome, _ = probe(fault, edits)
    assert (statuses(outcome), outcome["problems"]) == (["skipped", "passed"], [])


def test_a_busy_gpu_is_never_opened(probe):
    outcome, opened = probe(processes=[{"gpu": 0, "pid": 7, "name": "train.py"}])
    assert (statuses(outcome), opened) == (["skipped", "passed"], [outcome["gpus"][1]["uuid"]])
    assert outcome["gpus"][0]["correct"] is None


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"utilization/gpu_util": "65 %", MEMORY + "used": "900 MiB"}, "busy"),
        ({MEMORY + "free": "9000 MiB"}, "nearly full"),
        ({MEMORY + "total": "1024 MiB", MEMORY + "free": "400 MiB"}, "nearly full"),
        ({"compute_mode": "Prohibited"}, "Prohibited"),
        ({"utilization/gpu_util": "100 %"}, None),
        ({"processes/process_info/type": "G"}, None),
        ({MEMORY + name: "N/A" for name in ("total", "used", "free")}, None),
    ],
)
def test_which_gpus_are_left_alone(host, edits, words):
    executable = host(edits=[{"gpu": 0, "path": path, "text": text} for path, text in edits.items()])["executable"]
    reason = reason_to_skip(nvidia_smi.read(executable, 60)["gpus"][0])
    assert words in reason if words else reason is None


def test_mig_is_probed_through_an_instance(probe):
    outcome, opened = probe(mig_instances=3)
    assert statuses(outcome) == ["passed", "passed"]
    assert [device[:5] for device in set(opened)] == ["MIG-0", "MIG-0"]


def test_mig_without_an_instance_is_skipped(probe):
    outcome, _ = probe(edits={"mig_mode/current_mig": "Enabled"})
    assert statuses(outcome) == ["skipped", "passed"]


def test_a_library_that_does_not_load_is_named(module, host, tmp_path):
    Path(tmp_path, "libcuda.so.1").write_text("not a library")
    outcome = module("cuda_probe", {"executable": host()["executable"]}, LD_LIBRARY_PATH=str(tmp_path))
    assert [problem["code"] for problem in outcome["problems"]] == ["libcuda_missing"]


def test_a_dead_driver_fails_the_probe(module, host):
    outcome = module("cuda_probe", {"executable": host(failure="mismatch")["executable"]})
    assert [problem["code"] for problem in outcome["problems"]] == ["driver_mismatch"]
