"""The actions of a run, on a built cluster's surveys and with no node."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import action as base
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.cluster_plan import unchanged_hosts
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.store import Store
from support.built_clusters import BuiltCluster

PLAN = {"role": "jdk", "verify": False, "quiet": False, "topology_only": False}


class Run:
    def __init__(self, size):
        self.cluster, self.extra, self.calls = BuiltCluster("spark", size, base.run_key()), {}, []
        self.hosts = list(self.cluster.records)
        self.store()

    def store(self):
        for host, record in self.cluster.records.items():
            Store(base.run_folder()).save(host, record)

    def variables(self, host):
        groups = {**self.cluster.groups, "all": self.hosts}
        found = {"inventory_hostname": host, "group_names": self.cluster.group_names[host], "groups": groups}
        found |= dict.fromkeys(["ansible_play_hosts", "ansible_play_hosts_all"], self.hosts)
        return {**found, "hostvars": {name: {} for name in self.hosts}, **self.extra}

    def module(self, name, collect, key):
        self.calls.append(collect)
        return {"survey": {part: found for part, found in self.cluster.survey("n1").items() if part in collect}}

    def act(self, name, host="n1", check_mode=False, **arguments):
        kind = import_module(f"ansible_collections.gpufleet.cluster.plugins.action.{name}").ActionModule
        action, task = object.__new__(kind), SimpleNamespace(delegate_to=None, check_mode=check_mode, diff=False)
        vars(action).update(variables=self.variables(host), _task=task, _templar=Templar(DataLoader()))
        vars(action).update(variables_of=self.variables, extra_variables=lambda: self.extra, module=self.module)
        action._display = SimpleNamespace(verbosity=0, warning=print, display=print)
        return action.act(arguments)

    def plan(self):
        self.act("plan_cluster", targets=["all"])
        return {host: self.act("host_plan", host) for host in self.hosts}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(base.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    return Run(3)


def builds(plans):
    return {host: plan["builds"] for host, plan in plans.items() if plan["builds"]}


def test_a_host_that_needs_no_work_still_reports_its_versions_gpus_and_notes(run):
    plans = run.plan()
    facts = plans["n1"]["gpufleet"]["facts"]
    assert builds(plans) == {} and unchanged_hosts(base.run_folder(), "gpu") == {"n1", "n2"}
    assert set(facts["versions"]) == {"driver", "jdk", "spark", "rapids"} and len(facts["gpus"]) == 4
    assert "Spark's pages" in plans["head"]["gpufleet"]["notes"][0]


def test_extra_variables_win_over_the_groups(run):
    run.extra["spark_gpu_hosts"] = ["n1"]
    assert "n2" in builds(run.plan())


def test_a_locked_host_and_a_role_that_is_to_go_are_never_skipped(run):
    run.cluster.survey("n2")["lease"] = True
    run.store()
    assert builds(run.plan()) == {"n2": ["gpu", "spark"]}
    run.extra["cuda_state"] = "absent"
    assert set(builds(run.plan())) == {"n1", "n2"}


def test_impossible_versions_fail_each_host_before_it_is_locked(run):
    run.extra |= {"jdk_version": "8"}
    assert all(plan["failed"] for plan in run.plan().values())


def test_a_role_reuses_the_playbooks_survey_once(run):
    run.act("survey", roles=[], targets=["all"], fresh=False)
    assert {"managed", "gpus", "spark"} <= set(run.calls[0]) and "spark.master" not in run.calls[0]
    for calls in (1, 2):
        run.act("survey", roles=["jdk"], targets=[], fresh=False)
        assert len(run.calls) == calls


def test_a_change_is_acted_on_predicted_or_refused_as_the_task_asks(run):
    run.cluster.survey("n1")["jdk"]["home"] = None
    run.cluster.survey("n1")["jdk"]["version"] = None
    run.store()
    acting, predicting = (run.act("plan", check_mode=mode, **PLAN) for mode in (False, True))
    assert (acting["act"], predicting["act"], predicting["changed"]) == (True, False, True)
    with pytest.raises(Refusal, match="After the role's work"):
        run.act("plan", **{**PLAN, "verify": True})


def test_a_real_run_forgets_what_a_dry_run_predicted(run):
    run.cluster.survey("n1")["predicted"] = {"stale": True}
    run.store()
    run.act("plan", **PLAN)
    assert "predicted" not in Store(base.run_folder())["n1"]


def test_a_pending_reboot_fails_the_host_at_the_end_of_a_real_run(run):
    run.cluster.records["n1"].reboots = {"nvidia_driver": ["another module is loaded"]}
    run.store()
    assert run.act("final_report")["gpufleet"]["problems"][0]["code"] == "reboot_pending"
    assert "failed" not in run.act("final_report", check_mode=True)


def test_the_lists_that_every_host_has_are_stored_once(tmp_path, monkeypatch):
    monkeypatch.setattr(base.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    large, store = Run(70), Store(base.run_folder())
    first, second = (store[host]["firewall"]["members"]["spark"] for host in ("n1", "n2"))
    assert first is second and first == large.cluster.survey("n1")["firewall"]["members"]["spark"]
