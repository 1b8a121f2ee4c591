import os
import subprocess
import sys

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._htcondor import ads, runjob, views

MACHINE = {"Machine": "n1.example.org", "MTYPE": "TEST", "TotalMemory": 24100, "Activity": "Idle", "LoadAvg": 0.03}
SPARE = {
    **MACHINE,
    "Name": "slot1@n1",
    "SlotType": "Partitionable",
    "State": "Unclaimed",
    "TotalSlotGPUs": 2,
    "GPUs": 1,
}
CLAIMED = {**MACHINE, "Name": "slot1_1@n1", "SlotType": "Dynamic", "State": "Claimed", "GPUs": 1, "JobId": "7.0"}
JOB = {"ClusterId": 7, "ProcId": 0, "Owner": "ann", "JobStatus": 1, "Iwd": "/work/ann/a b", "RemoteWallClockTime": 0.0}


def words(lines):
    return [line.split() for line in lines[2:]]


@pytest.mark.parametrize(("output", "count"), [("", 0), ("\n", 0), ('[\n{"a": 1}\n]\n[{"a": 2}, {"a": 3}]\n', 3)])
def test_the_tools_print_no_list_or_several(output, count):
    assert len(ads.parse(output)) == count


def test_nodelist_counts_each_gpu_once():
    assert words(views.nodelist([CLAIMED, SPARE])) == [
        ["slot1@n1", "TEST", "2GPU-24G", "Unclaimed", "1", "n/a", "Idle", "0.030"],
        ["slot1_1@n1", "TEST", "2GPU-24G", "Claimed", "1", "7", "Idle", "0.030"],
        [],
        ["Number", "of", "TEST:", "total=02,", "busy=01,", "free=01"],
    ]


def test_a_drained_machines_gpus_are_not_free():
    assert views.nodelist([{**SPARE, "GPUs": 2, "GpufleetDrained": True}])[-1].endswith("busy=02, free=00")


def test_an_empty_pool_has_only_headings():
    assert words(views.nodelist([])) == words(views.jview([], [])) == []


def test_jview_shows_running_waiting_and_held_jobs():
    running = {**JOB, "JobStatus": 2, "RemoteHost": "slot1_1@n1.example.org", "RequestGPUs": 2}
    running |= {"JobCurrentStartDate": 1000, "ServerTime": 6400}
    waiting = {**JOB, "ClusterId": 8, "Requirements": '/Expr((MTYPE == "BIG") && x)/', "RequestGPUs": "/Expr(a)/"}
    held = {**waiting, "ProcId": 1, "JobStatus": 5, "HoldReason": "no\x1b[2Jfile", "Iwd": "/\x1b[2J"}
    lines = views.jview([held, running, waiting], [SPARE])
    assert words(lines)[:3] == [
        ["7", "ann", "1.5h", "2", "R", "n1", "TEST", "2GPU-24G", "/work/ann/a", "b"],
        ["8.0", "ann", "0.0h", "0", "I", "n/a", "BIG", "n/a", "/work/ann/a", "b"],
        ["8.1", "ann", "0.0h", "0", "H", "n/a", "BIG", "n/a", "/?[2J"],
    ]
    assert lines[-1].startswith("Job 8.1 is held: 'no") and "\x1b" not in lines[-1]


@pytest.fixture
def run(tmp_path):
    def start(*arguments, gpus="GPU-aa,GPU-bb"):
        launcher = f"import runpy; runpy.run_path({runjob.__file__!r})['main']()"
        environment = {**os.environ, "_CONDOR_AssignedGPUs": gpus}
        command = [sys.executable, "-c", launcher, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    (tmp_path / "in put").write_bytes(b"\xff GPU_ID\r\nMY_GPU_IDS=(GPU_ID)")
    return start


def test_runjob_replaces_the_word_appends_and_leaves_the_input(run, tmp_path):
    (tmp_path / "out").write_bytes(b"old\n")
    assert run("cat", "in put", "out").returncode == 0
    assert (tmp_path / "out").read_bytes() == b"old\n\xff 0 1\r\nMY_GPU_IDS=(0 1)"
    assert b"(GPU_ID)" in (tmp_path / "in put").read_bytes()
    assert run("sh", "in put", "out", "-c", "exit 7").returncode == 7


@pytest.mark.parametrize(
    ("arguments", "gpus", "said"),
    [
        (["cat", "in put", "out"], "", "request_gpus"),
        (["cat", "missing", "out"], "GPU-aa", "missing: No such file"),
        (["./absent", "in put", "out"], "GPU-aa", "absent: No such file"),
        (["cat", "in put", "./in put"], "GPU-aa", "both the input and the output"),
        (["cat"], "GPU-aa", "usage"),
    ],
)
def test_runjob_names_what_is_wrong(run, arguments, gpus, said):
    refused = run(*arguments, gpus=gpus)
    assert refused.returncode == 1 and said in refused.stderr and "Traceback" not in refused.stderr
