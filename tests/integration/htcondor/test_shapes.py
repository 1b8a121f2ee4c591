"""Pools whose hosts are of several kinds, without GPUs."""

import pytest
from gpufleet.lab import Node
from support.ansible import play
from support.rollouts import last_scheduler

SETTINGS = {
    "htcondor_timeout": 90,
    "htcondor_settings": {"ENABLE_KERNEL_TUNING": False, "BASE_CGROUP": "", "RUNBENCHMARKS": False},
}
TOKEN = "/etc/condor/tokens.d/gpufleet"


def proved(run):
    reports = (report for reports in run.ok().reports.values() for report in reports)
    return next(report["facts"]["proof"]["passed"] for report in reports if "proof" in report["facts"])


@pytest.mark.slow
def test_one_machine_grows_by_a_second_that_submits_too_and_tokens_can_be_revoked(make_lab):
    everything = ["htcondor_manager", "htcondor_submit", "htcondor_execute"]
    lab = make_lab(Node("one", everything), image="debian:13", vars=SETTINGS)
    assert proved(play(lab)) == ["one"]

    lab.add(Node("two", everything[1:]))
    assert "two" in proved(play(lab, "site.yml", "--limit", "two"))
    assert lab.run("two", "condor_status", "-schedd", "-af", "Name").split() == ["one", "two"]

    old = lab.run("two", "cat", TOKEN)
    lab.run("one", "rm", "/etc/condor/passwords.d/POOL")
    assert "two" in proved(play(lab))
    assert lab.run("two", "cat", TOKEN) != old

    job = "condor_submit executable=/bin/true hold=true -queue 1 </dev/null"
    for name in ("one", "two"):
        lab.run(name, "runuser", "--login", "lab", "-c", job)
    status = last_scheduler(play(lab, "playbooks/status.yml").ok())
    assert [job["state"] for job in status["jobs"]] == ["held", "held"]
