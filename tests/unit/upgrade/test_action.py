"""The remote calls of the action `upgrade`, against a recording stand-in for the node."""

import json
from types import SimpleNamespace

import pytest
from ansible.errors import AnsibleConnectionFailure
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar
from ansible_collections.gpufleet.cluster.plugins.action import upgrade
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.files import MARK
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal, result
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.store import Record, Store
from support import surveys

ROLES = ["nvidia_driver", "jdk"]
PROCESS = {"name": "train", "pid": 7, "compute": True}


class Node:
    def __init__(self, folder, settings):
        self.folder, self.calls, self.busy_readings, self.reachable = folder, [], 0, True
        self.variables = {"inventory_hostname": "a", "group_names": ["gpu", "spark_worker"], **settings}
        self.variables |= {"ansible_play_hosts_all": ["a"], "ansible_play_batch": ["b"]}
        survey = {**surveys.host(1, ROLES, gpus=1), "upgrade": {"journal": None, "drained": {}}}
        Store(folder).save("a", Record(survey=survey, roles=ROLES, needs={"gpus": {}}))
        assert self.step("read") == {"has_driver": True}
        self.plan = self.step("plan")
        assert self.step("begin") == result()

    def step(self, step, **arguments):
        action = object.__new__(upgrade.ActionModule)
        vars(action).update(variables=self.variables, _templar=Templar(DataLoader()), module=self.module)
        vars(action).update(store=Store(self.folder), _task=SimpleNamespace(delegate_to=None, check_mode=False))
        return action.act({"step": step, "canary": False, **arguments})

    def module(self, name, files=(), **arguments):
        if not self.reachable:
            raise AnsibleConnectionFailure("No answer.")
        self.calls.append(json.loads(files[0]["content"]) if files else name.rpartition(".")[2])
        busy = self.calls.count("survey") <= self.busy_readings
        return {"survey": surveys.host(1, ROLES, gpus=[surveys.gpu(1, 0, processes=[PROCESS] * busy)])}


@pytest.fixture
def begun(tmp_path, monkeypatch):
    monkeypatch.setattr(upgrade, "run_folder", lambda: tmp_path)
    monkeypatch.setattr(upgrade, "POLL_SECONDS", 0.001)
    return lambda **settings: Node(tmp_path, settings)


def test_the_journal_says_touched_only_once_the_gpus_are_idle(begun):
    node = begun(nvidia_driver_version="580.105.08")
    node.busy_readings = 2
    assert node.step("change") == result() and node.step("gate") == {"open": False}
    assert node.step("finish") == result() and node.step("gate") == {"open": True}
    journal = {"comment": MARK, "format": 1, "parts": ["driver"], "before": node.plan["before"]}
    assert node.calls == [{**journal, "touched": False}, *["survey"] * 3, {**journal, "touched": True}, "service"]
    assert node.step("report") == result(versions={"driver": surveys.DRIVER, "jdk": "21"})


def test_gpus_that_stay_busy_leave_the_node_unchanged(begun):
    node = begun(nvidia_driver_version="580.105.08", gpufleet_drain_seconds=0)
    node.busy_readings = 100
    with pytest.raises(Refusal, match=r"train \(pid 7\)") as refused:
        node.step("change")
    failure = result(problems=refused.value.problems)
    assert node.step("recover", failure=failure) == {"drains": False, "goes_back": False, "returns": True}
    node.step("finish")
    assert node.calls[1:] == ["survey", "ping", "service"] and node.step("gate") == {"open": True}


def test_a_new_jdk_does_not_wait_for_the_gpus(begun):
    node = begun(jdk_version="25")
    node.step("change")
    assert [journal["touched"] for journal in node.calls] == [False, True]
    assert (node.plan["parts"], node.plan["schedulers"]) == (["jdk"], ["spark"])


def test_no_recovery_is_tried_on_an_unreachable_node(begun):
    node = begun(nvidia_driver_version="580.105.08")
    node.step("change")
    node.reachable = False
    assert node.step("recover", failure={"msg": "Timed out."}) == {
        "drains": False,
        "goes_back": False,
        "returns": False,
    }
    node.step("report")
    assert [problem["code"] for problem in Store(node.folder).load("a").problems] == ["upgrade_step", "left_drained"]
