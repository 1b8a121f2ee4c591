"""A run that ends well means a cluster that works, and one that fails names the right host and unlocks it."""

import re

import pytest
from integration.live.cluster import MEMBERS, items
from standins.pj2.cluster import LAUNCHER, TRACKER
from support.ansible import play
from support.rollouts import codes, proved
from support.waiting import eventually

HEADS = {"spark": "gpufleet-spark-master", "pj2": TRACKER, "htcondor": "condor"}
WORKERS = ("gpufleet-spark-worker", LAUNCHER, "condor")


def states(result):
    return {item["name"]: {node["name"]: node["state"] for node in item["nodes"]} for item in result["schedulers"]}


def problems(result):
    return {
        name: [item["code"] for item in host["problems"]] for name, host in result["hosts"].items() if host["problems"]
    }


def settled(cluster):
    eventually(lambda: cluster.command("status")["exit_code"] == 0)


def test_status_lists_every_node_and_fails_on_one_whose_daemons_are_down(cluster):
    settled(cluster)
    with cluster.stopped("w2", *WORKERS):
        result = eventually(
            lambda: (found := cluster.command("status")) and len(problems(found).get("w2", ())) == 3 and found, 60
        )
        assert result["exit_code"] == 1 and list(problems(result)) == ["w2"]
        assert states(result) == {
            "htcondor": {"w1": "ready", "w2": "missing"},
            "pj2": {"head": "ready", "w1": "ready", "w2": "missing"},
            "spark": {"w1": "ready", "w2": "down"},
        }
        other = cluster.command("status", "--limit=w1")
        assert other["exit_code"] == 0 and {item["host"] for item in other["schedulers"]} == {"head"}
        assert len(other["schedulers"]) == 3
        assert "w2" in codes(play(cluster.lab, "playbooks/pj2.yml", "--tags=prove"))
    settled(cluster)


def test_the_tag_prove_runs_every_closing_job(cluster):
    settled(cluster)
    run = play(cluster.lab, "site.yml", "--tags=prove").ok()
    assert run.changed == 0 and all({"w1", "w2"} <= proved(run, target) for target in HEADS)


def test_nothing_passes_while_the_heads_daemons_are_stopped(cluster):
    with cluster.stopped("head", *HEADS.values()):
        assert problems(cluster.command("status", "--limit=w1")) == {"w1": ["scheduler_unreachable"] * 3}
        assert "scheduler_unreachable" in play(cluster.lab, "site.yml", "--tags=prove").codes
    for node in ("w1", "w2"):  # Sooner than they would find the head again by themselves.
        cluster.lab.run(node, "systemctl", "restart", *WORKERS)
    settled(cluster)


def test_a_shared_file_system_that_is_not_mounted_is_refused(cluster):
    run = cluster.run("htcondor", "--check", htcondor_shared_filesystem=True)
    assert codes(run) == {host: {"filesystem_not_shared"} for host in MEMBERS}


def test_the_closing_job_tells_a_shared_work_folder_from_one_that_only_looks_so(cluster):
    def prove(folder):
        return play(
            cluster.lab, "playbooks/htcondor.yml", "--tags=prove", vars={**settings, "htcondor_work_dir": folder}
        )

    shared = "/var/cache/gpufleet/work"  # All nodes mount one volume there.
    settings = {"htcondor_shared_filesystem": True, "htcondor_work_dir": shared, "htcondor_users": []}
    cluster.shell("w2", "usermod --uid 777 gpufleet-proof")
    try:
        cluster.run("htcondor", **settings).ok()
        eventually(lambda: set(cluster.shell("head", "condor_status -af FileSystemDomain").split()) == {"gpufleet"})
        assert proved(prove(shared).ok(), "htcondor") == {"w1", "w2"}
        eventually(lambda: "Claimed" not in cluster.shell("head", "condor_status -af State"))
        apart = prove("/dev/shm/work")
        assert apart.codes == {"proof_failed"} and "was held" in apart.output
    finally:
        cluster.run("htcondor").ok()


def test_a_strict_umask_in_sudoers_does_no_harm_and_its_traces_are_mended(cluster):
    cluster.shell("w1", "echo 'Defaults umask=0077' >/etc/sudoers.d/strict; mv /var/lib/gpufleet /var/lib/kept")
    try:
        cluster.run("pj2", "--limit=w1", "--tags=nothing").ok()
        assert cluster.shell("w1", "stat -c %a /var/lib/gpufleet") == "755"
    finally:
        cluster.shell("w1", "rm -r /var/lib/gpufleet /etc/sudoers.d/strict; mv /var/lib/kept /var/lib/gpufleet")
    cluster.shell("w1", "chmod 700 /var/lib/gpufleet; systemctl restart gpufleet-spark-worker || true")
    cluster.run("spark", "--limit=w1").ok()


def test_a_worker_that_cannot_start_fails_by_itself(cluster):
    folder = "/etc/systemd/system/gpufleet-spark-worker.service.d"
    cluster.shell("w2", f"mkdir {folder}; printf '[Service]\\nExecStart=\\nExecStart=/bin/false\\n' >{folder}/a.conf")
    try:
        cluster.shell("w2", "systemctl daemon-reload; systemctl restart gpufleet-spark-worker")
        run = cluster.run("spark", spark_timeout=5)
        assert codes(run) == {"w2": {"node_missing"}} and not items(run, "problems", "head")
    finally:
        cluster.shell("w2", f"rm -r {folder}; systemctl daemon-reload; systemctl restart gpufleet-spark-worker")


@pytest.mark.parametrize("how", [["--target=spark"], ["--role=spark", "-e", "spark_master_host=head"]])
def test_a_run_whose_only_host_fails_unlocks_it(cluster, how):
    result = cluster.command("apply", *how, "--limit=w1", "-e", "spark_secret=short")
    assert problems(result) == {"w1": ["inventory_spark_secret"]}
    assert cluster.shell("w1", "cat /var/lib/gpufleet/lock") == ""


def test_a_host_that_goes_on_after_a_whole_target_has_failed_is_locked_again(cluster):
    cluster.shell("w2", "rm /usr/local/bin/jview")
    with cluster.regrouped(w2=["htcondor_execute"]):
        run = cluster.run("site", "-vvv", spark_secret="short")
    later = run.output.partition("PLAY [Build the HTCondor pool]")[2]
    assert set(codes(run)) == {"head", "w1"} and later.count("modules/lock.py") == 2  # Taken, and released.


def test_a_failed_closing_job_unlocks_the_hosts_of_other_targets_too(cluster):
    cluster.shell("w2", "rm /usr/local/bin/jview")
    with cluster.regrouped(w2=["htcondor_execute"]):
        broken = {"spark_properties": {"spark.serializer": "none.Such"}}
        run = play(cluster.lab, "site.yml", vars=broken)
    cluster.run("spark").ok()
    assert run.codes == {"proof_failed"}
    assert [cluster.shell(node, "cat /var/lib/gpufleet/lock") for node in MEMBERS] == [""] * 3


def test_only_a_host_that_differs_is_locked_and_the_others_are_asked_once(cluster):
    def modules(*arguments):
        run = play(cluster.lab, "site.yml", "--skip-tags=prove", "-vvv", *arguments).ok()
        return run, re.findall(r"Using module file .*/(\w+)\.py", run.output)

    settled(cluster)
    cluster.run("site").ok()
    run, called = modules()
    assert called == ["survey"] * 3 and run.changed == 0
    cluster.shell("w1", "echo spark.mine=1 >>/etc/gpufleet/spark/spark-defaults.conf")
    planned = cluster.command("plan")
    edit = {"what": "/etc/gpufleet/spark/spark-defaults.conf", "before": "spark.mine=1\n", "after": ""}
    assert {name: host["changes"] for name, host in planned["hosts"].items() if host["changes"]} == {"w1": [edit]}
    run, called = modules("--diff")
    assert called.count("lock") == 2 and "-spark.mine=1" in run.output and "planted" not in run.output
