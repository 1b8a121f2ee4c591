"""What the closing jobs accept, given what PJ2 prints."""

import getpass

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2 import proof as jobs
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2.scheduler import Summary, TrackerJob, TrackerNode

CPU, GPU = TrackerNode("cpu", "ready", "OK", 8), TrackerNode("gpu", "ready", "OK", 4, gpus=1)


def printed(answer, *nodes):
    return "".join(f"Job 3 task 1 started on {node} Sat Jan 02 08:46:03 UTC 2027\n" for node in nodes) + answer


GOOD = [
    printed("100002", "cpu"),
    printed("100002", "gpu"),
    printed("pi = 4*78539847/100000000 = 3.141593880", "gpu"),
    printed("100002", "cpu", "gpu"),
]


@pytest.fixture
def prove(monkeypatch):
    def run(outputs, nodes=(CPU, GPU), queue=()):
        remaining = list(outputs)
        monkeypatch.setattr(jobs, "USER", getpass.getuser())
        monkeypatch.setattr(jobs.pj2, "read", lambda url: Summary("20190611", list(nodes), list(queue)))
        monkeypatch.setattr(jobs, "submit", lambda *arguments: jobs.read_output(remaining.pop(0)))
        proof = jobs.ClosingJobs("head", 60).run()["gpufleet"]["facts"]["proof"]
        assert not remaining
        return proof

    return run


def test_every_node_and_gpu_is_proved(prove):
    proof = prove(GOOD)
    assert (proof["passed"], proof["result"]) == (["cpu", "gpu"], "totient(100003) = 100002 across cpu, gpu")


@pytest.mark.parametrize(
    ("index", "output", "complaint"),
    [
        (0, "Job 1 task 1 started in this process\n100002", "started on no node"),
        (0, printed("100002", "gpu"), "was pinned to cpu"),
        (1, printed("1000020", "gpu"), "not 100002"),
        (2, printed("pi = 4*0/100000000 = 0.000000000", "gpu"), "not pi"),
        (3, printed("100002", "cpu", "cpu"), "all started on cpu"),
    ],
)
def test_a_job_that_only_looks_good_fails(prove, index, output, complaint):
    with pytest.raises(Refusal, match=complaint):
        prove([*GOOD[:index], output])


def test_nothing_is_sent_to_a_busy_node_or_behind_a_queue(prove):
    proof = prove(GOOD[:1], [CPU, GPU._replace(running=1)], [TrackerJob("1", "ann", "waiting", 0, 2)])
    assert (proof["passed"], proof["unproved"]) == (["cpu"], ["gpu", "the job across nodes"])


def test_examples_are_fitted_to_the_nodes_that_can_run_them():
    assert jobs.fit({"parallel": True, "gpus": 0}, [CPU, GPU], 2) == ["cores=8", "gpus=0"]
    assert jobs.fit({"parallel": False, "gpus": 1}, [CPU, GPU], 2) == ["cores=1", "gpus=1"]
    assert jobs.fit({"parallel": False, "gpus": 2}, [CPU, GPU], 2) is None
    assert jobs.fit({"parallel": True, "gpus": 0}, None, 2) == ["tracker=none", "threads=2"]


def test_the_job_across_nodes_cannot_fit_on_a_node_that_is_partly_busy(monkeypatch):
    busy, new = TrackerNode("busy", "ready", "OK", 4, 1, running=1), TrackerNode("new", "ready", "OK", 4)
    asked = []

    def submit(proof, words, seconds):
        options = dict(word.split("=") for word in words if "=" in word)
        asked.append(options)
        return jobs.read_output(printed("100002", *options.get("nodeName", "cpu new").split()))

    monkeypatch.setattr(jobs, "USER", getpass.getuser())
    monkeypatch.setattr(jobs.pj2, "read", lambda url: Summary("20190611", [busy, CPU, new], []))
    monkeypatch.setattr(jobs, "submit", submit)
    assert jobs.ClosingJobs("head", 60).run()["gpufleet"]["facts"]["proof"]["unproved"] == ["busy"]
    assert asked[-1] == {"cores": "4", "workers": "2"}
