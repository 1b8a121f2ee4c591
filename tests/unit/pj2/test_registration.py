"""The registration's decisions, on recorded pages, with a Launcher whose process is described and not run."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2 import registration
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2.launcher import Identity, Launcher
from standins.file_server import serve

CPU1, CPU2, GPU1 = Identity("cpu1", 4, 0), Identity("cpu2", 2, 0), Identity("gpu1", 4, 1)


class Described(Launcher):
    installed = True

    def __init__(self, url, running, configured):
        super().__init__(None, url)
        self.running, self.configured = lambda: running, lambda: configured or running

    def outdated(self, wanted):
        return self.running() != wanted

    def state(self):
        return {"UnitFileState": "enabled"}

    def tasks(self):
        return []


@pytest.fixture
def decide(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(registration, "NODE_FILE", str(tmp_path / "node.env"))
    monkeypatch.setattr(registration, "CLUSTER_FILE", str(tmp_path / "cluster.json"))

    def run(page, wanted, running=None, configured=None, state="present", when_busy="defer", check_mode=True):
        with serve({"summary": (samples / f"pj2/summary_{page}.html").read_bytes()}) as server:
            asked = {"url": server.url, **wanted._asdict(), "state": state, "wait": 0, "when_busy": when_busy}
            deciding = registration.Registration(asked, Described(server.url, running, configured), check_mode)
            try:
                report = getattr(deciding, state)()["gpufleet"]
            except Refusal as refusal:
                return refusal.problems[0].code
        changes = [(item["before"], item["after"]) for item in report["changes"] if item["what"] == "pj2 node"]
        return "pending" if report["pending"] else changes

    return run


def test_a_registered_node_is_left_alone_even_when_busy(decide):
    assert decide("job_queued", CPU1, running=CPU1) == []


def test_a_missing_failed_or_stale_node_is_registered(decide):
    assert decide("empty", CPU2) == [(None, str(CPU2))]
    assert decide("launcher_stopped", CPU2, running=CPU2) == [(None, str(CPU2))]
    assert decide("launcher_failed", GPU1, configured=GPU1) == [("gpu1 FAILED", str(GPU1))]
    assert decide("launcher_killed_not_yet_noticed", GPU1, configured=GPU1) == [("gpu1 stale", str(GPU1))]


@pytest.mark.parametrize("state", ["present", "absent"])
@pytest.mark.parametrize("running", [None, CPU2, CPU1._replace(cores=16)])
def test_a_name_that_another_host_holds_is_refused(decide, running, state):
    assert decide("nodes", CPU1, running=running, state=state) == "name_taken"


def test_a_restart_waits_for_the_nodes_tasks_and_for_the_queue(decide):
    smaller = CPU2._replace(cores=1)
    assert decide("job_running", smaller, running=CPU2) == [(str(CPU2), str(smaller))]
    assert decide("job_queued", smaller, running=CPU2) == "pending"
    assert decide("job_running", CPU1._replace(cores=1), running=CPU1) == "pending"


def test_removal_waits_for_the_nodes_own_tasks(decide):
    assert decide("job_running", CPU1, CPU1, state="absent", when_busy="fail", check_mode=False) == "drain_timeout"
    assert decide("job_queued", CPU2, CPU2, state="absent") == [(str(CPU2), None)]
    assert decide("launcher_stopped", CPU2, state="absent") == []


@pytest.mark.parametrize("name", ["", "any", "two words", "a\nPJ2_CORES=9", "nœud", "x" * 201])
def test_a_name_that_pj2_cannot_use_is_refused(name):
    with pytest.raises(Refusal, match="cannot name a PJ2 node"):
        registration.check_identity(Identity(name, 1, 0), 0)


def test_gpus_that_the_host_cannot_use_are_refused():
    with pytest.raises(Refusal, match="can use 1 on this host"):
        registration.check_identity(Identity("a", 1, 2), 1)
