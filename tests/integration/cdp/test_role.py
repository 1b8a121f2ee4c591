"""The playbook `cdp` on lab nodes, against the Cloudera Manager stand-in. The tests share it, and run in order."""

from types import SimpleNamespace

import pytest
from standins.cloudera.lab import cloudera_lab
from standins.cloudera.server import PASSWORD
from standins.hadoop.lab import add_gpus, pretend_cgroup_v2
from support.ansible import play, play_role, play_tasks

CONSENT = {"gpufleet_restart": True}
ALONE = {"hosts": "gpu"}


@pytest.fixture(scope="module")
def site(make_lab, tmp_path_factory):
    with cloudera_lab(make_lab, tmp_path_factory.mktemp("cm")) as (lab, manager):
        yield SimpleNamespace(lab=lab, manager=manager)


def test_one_faulty_gpu_host_stops_the_run_before_any_request(site):
    add_gpus(site.lab, "gpu2", gpus=1, failure="off_bus")
    run = play_role(site.lab, "cdp_gpu", **ALONE)
    add_gpus(site.lab, "gpu2", gpus=1)
    assert (run.codes, site.manager.calls) == ({"gpu_off_bus"}, [])


def test_check_mode_shows_the_changes_and_never_the_password(site):
    run = play_role(site.lab, "cdp_gpu", "--check", "--diff", "-vvvv", **ALONE).ok()
    assert "+rm_enabled of cpu1.example.test: true" in run.output and PASSWORD[:6] not in run.output
    assert {call.method for call in site.manager.calls} == {"GET"}


@pytest.mark.slow
def test_a_host_on_cgroup_v2_is_refused_and_with_consent_is_rebooted_into_v1(site):
    lab = site.lab
    pretend_cgroup_v2(lab, "gpu2", "grubby")
    assert (play_role(lab, "cdp_gpu", **ALONE).codes, site.manager.writes()) == ({"cgroup_v2"}, [])
    play_role(lab, "cdp_gpu", vars={"gpufleet_reboot": True}, **ALONE).ok()
    assert "--args=systemd.unified_cgroup_hierarchy=0" in lab.run("gpu2", "cat", "/boot-tool-arguments")
    assert site.manager.nodemanager("gpu2.example.test").group.startswith("gpufleet-gpu1-")


def test_the_playbook_converges_and_verifies_and_wants_a_ticket_before_the_smoke_query(site):
    run = play(site.lab, "playbooks/cdp.yml", vars=CONSENT)
    assert run.codes == {"no_kerberos_ticket"}, run.output
    assert site.manager.offered() == {"cpu1.example.test": 0, "gpu1.example.test": 2, "gpu2.example.test": 1}
    assert not site.manager.ever_unable_to_start
    site.lab.run("edge", "test", "!", "-e", "/tmp/standin-spark.log")


def test_with_a_ticket_the_query_runs_and_an_unreachable_host_changes_nothing(site):
    site.lab.run("edge", "ln", "-s", "/bin/true", "/usr/local/bin/klist")
    site.lab.stop("gpu2")
    site.manager.calls.clear()
    run = play(site.lab, "playbooks/cdp.yml", vars=CONSENT)
    site.lab.start("gpu2")
    assert (run.changed, run.codes, run.stats["gpu2"]["unreachable"]) == (0, set(), 1), run.output
    assert {call.method for call in site.manager.calls} == {"GET"}
    assert any("proof" in report["facts"] for report in run.reports["edge"])
    assert site.lab.run("edge", "cat", "/tmp/standin-spark.log").startswith("lab spark3-shell --")


@pytest.mark.slow
def test_a_drained_nodemanager_is_stopped_through_cloudera_manager_and_returned(site):
    def entry(name):
        role = {"name": "gpufleet.cluster.cdp_gpu"}
        tasks = [{"ansible.builtin.include_role": {**role, "tasks_from": file}} for file in ("plan", name)]
        assert play_tasks(site.lab, tasks, hosts="gpu1").ok().changed

    play_role(site.lab, "cdp_gpu", vars=CONSENT, **ALONE).ok()
    entry("drain")
    assert play_role(site.lab, "cdp_gpu", vars=CONSENT, **ALONE).ok().changed == 0
    assert "gpu1.example.test" not in site.manager.offered()
    entry("resume")
    assert site.manager.offered()["gpu1.example.test"] == 2


@pytest.mark.slow
def test_absent_takes_back_only_the_hosts_in_the_run(site):
    play_role(site.lab, "cdp_gpu", "--limit", "gpu2", vars={"cdp_gpu_state": "absent", **CONSENT}, **ALONE).ok()
    assert site.manager.offered() == {"cpu1.example.test": 0, "gpu1.example.test": 2, "gpu2.example.test": 0}
