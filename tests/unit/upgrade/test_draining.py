"""Who may return a drained node, for every scheduler alike."""

import os

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import drain as draining
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import drain_marks as marks
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import files
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.scheduler import Node


class Worker(draining.Control):
    scheduler = "any"

    def __init__(self, state="ready", jobs=0, needed=False):
        self.state, self.jobs, self.needed, self.held = state, jobs, needed, False

    def node(self):
        return Node("n", self.state, 4, self.jobs)

    def is_needed(self):
        return self.needed

    def close(self):
        self.state = "draining"

    def stop(self):
        self.state, self.jobs = "down", 0

    def reopen(self):
        self.state = "ready"

    def hold(self):
        self.held = True

    def hand_back(self, how):
        self.held = False


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(marks, "FOLDER", str(tmp_path))
    monkeypatch.setattr(files, "_set_access", lambda path, item: None)
    return tmp_path


def move(worker, state, for_upgrade=True, kill=False, seconds=0):
    return draining.converge(worker, {"state": state, "seconds": seconds, "kill": kill, "for_upgrade": for_upgrade})


def test_work_past_the_deadline_is_ended_only_with_consent():
    worker = Worker(jobs=1)
    with pytest.raises(Refusal, match="left as it was"):
        move(worker, "drained")
    assert (worker.state, worker.jobs, marks.every()) == ("ready", 1, {})
    move(worker, "drained", kill=True)
    assert (worker.state, worker.jobs) == ("down", 0)


def test_a_node_that_waiting_jobs_need_is_not_closed():
    worker = Worker(needed=True)
    with pytest.raises(Refusal, match="wait for this node"):
        move(worker, "drained")
    assert (worker.state, marks.every()) == ("ready", {})


@pytest.mark.parametrize("runs", [1, 2])
def test_an_admins_drain_is_held_and_handed_back(runs):
    worker = Worker("draining")
    for _ in range(runs):
        move(worker, "drained")
    assert worker.held
    move(worker, "serving")
    assert (worker.state, worker.held, marks.every()) == ("draining", False, {})


def test_an_upgrade_does_not_return_a_node_with_the_mark_of_a_plain_drain(folder):
    (folder / "any").write_text(f"# {files.MARK}\n")  # As release 0.1.0 writes it.
    worker = Worker("down")
    move(worker, "drained")
    move(worker, "serving")
    assert worker.state == "down"
    move(worker, "serving", for_upgrade=False)
    assert (worker.state, marks.every()) == ("ready", {})


def test_a_drain_that_a_later_run_has_taken_over_does_not_reopen_the_node():
    class TakenOver(Worker):
        def close(self):
            super().close()
            marks.write("any", marks.Mark(True, None, os.getpid() + 1))

    worker = TakenOver(jobs=1)
    with pytest.raises(Refusal, match="took over"):
        move(worker, "drained")
    assert worker.state == "draining" and marks.every()
