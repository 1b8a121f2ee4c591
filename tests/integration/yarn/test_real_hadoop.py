"""`yarn_gpu` on Hadoop's real ResourceManager and NodeManager. The tests share one cluster, and run in order.

nvidia-smi and the native container executor are stand-ins, so no container is launched on the GPU node.
"""

import json
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu import scheduler as yarn
from standins.cloudera.lab import rapids_settings, stand_in
from standins.hadoop import lab as hadoop
from standins.hadoop.lab import CONF
from support.ansible import play, play_role, play_tasks
from support.rollouts import last_scheduler

CONSENT = {"gpufleet_restart": True}
FILES = f"cd {CONF}; sha256sum *.xml *.cfg; ls /etc/systemd/system"


@pytest.fixture(scope="module")
def lab(make_lab):
    settings = {"gpufleet_host_root": hadoop.HOST_ROOT, "yarn_gpu_accept_nobody": True}
    head = hadoop.node("head", ["yarn_resourcemanager"], vars={"yarn_gpu_offer_gpus": False})
    lab = make_lab(head, hadoop.node("gpu1", ["yarn_nodemanager", "gpu"]), vars=settings)
    hadoop.install(lab, "head", "head", "resourcemanager")
    hadoop.install(lab, "gpu1", "head", "nodemanager")
    hadoop.add_gpus(lab, "gpu1", gpus=2)
    lab.bare = files(lab)
    offering(lab, 0)
    return lab


def files(lab):
    return [lab.run(name, "sh", "-c", FILES) for name in ("head", "gpu1")]


def daemons(lab):
    units = {"head": "hadoop-resourcemanager", "gpu1": "hadoop-nodemanager"}
    return [lab.run(name, "systemctl", "show", "--value", "-p", "MainPID", unit) for name, unit in units.items()]


def url(lab):
    return f"http://{lab.address('head')}:8088"


def offering(lab, gpus, name="gpu1"):
    return yarn.await_gpus(yarn.ResourceManagers([url(lab)], "lab"), {name: gpus}, {}, 240)


def pending(run):
    return {item["what"] for reports in run.reports.values() for report in reports for item in report["pending"]}


@pytest.mark.slow
def test_check_mode_shows_the_edits_and_makes_none(lab):
    run = play_role(lab, "yarn_gpu", "--check", "--diff", vars=CONSENT).ok()
    assert f"+yarn.nodemanager.resource-plugins in {CONF}/yarn-site.xml: yarn.io/gpu" in run.output
    assert files(lab) == lab.bare


def test_an_executor_that_fails_its_own_check_leaves_hadoops_files_as_they_were(lab):
    lab.run("gpu1", "touch", "/opt/hadoop/executor-is-broken")
    run = play_role(lab, "yarn_gpu", "--limit", "gpu1")
    lab.run("gpu1", "rm", "/opt/hadoop/executor-is-broken")
    assert run.codes == {"container_executor"} and "Invalid permissions" in run.output
    assert files(lab) == lab.bare


def test_without_consent_the_files_are_written_and_nothing_restarts(lab):
    before = daemons(lab)
    assert pending(play_role(lab, "yarn_gpu").ok()) == {"the resourcemanager", "the nodemanager"}
    assert daemons(lab) == before
    assert "An admin's comment" in lab.run("gpu1", "cat", f"{CONF}/yarn-site.xml")


def test_with_consent_the_resourcemanager_reports_the_gpus(lab):
    run = play_role(lab, "yarn_gpu", vars=CONSENT).ok()
    (node,) = run.reports["head"][-1]["facts"]["scheduler"]["nodes"]
    assert (node["name"], node["state"], node["gpus"], pending(run)) == ("gpu1", "ready", 2, set())
    assert last_scheduler(play(lab, "playbooks/status.yml").ok())["nodes"] == [node]


def test_after_a_boot_the_cgroup_is_back_and_nothing_is_left_to_change(lab):
    lab.run("gpu1", "sh", "-c", "rmdir /sys/fs/cgroup/devices/hadoop-yarn || rmdir /var/lib/cgroup/devices/hadoop-yarn")
    lab.restart("gpu1")
    run = play_role(lab, "yarn_gpu", vars=CONSENT).ok()
    assert (run.changed, pending(run)) == (0, set())


def entry(lab, name, host, **variables):
    tasks = [
        {"ansible.builtin.include_role": {"name": "gpufleet.cluster.yarn_gpu", "tasks_from": file}} for file in name
    ]
    return play_tasks(lab, tasks, hosts=host, vars=variables)


def state_of(lab, name):
    entries = yarn.ResourceManagers([url(lab)], "lab").nodes()
    return next(node for node in yarn.parse(entries, [], {}).nodes if node.name == name)


@pytest.mark.slow
def test_a_drained_node_stays_out_through_a_boot_and_a_run_and_returns_with_its_gpus(lab):
    play_role(lab, "yarn_gpu", vars=CONSENT).ok()
    assert entry(lab, ["plan", "drain"], "gpu1").ok().changed
    lab.restart("gpu1")
    assert play_role(lab, "yarn_gpu", vars=CONSENT).ok().changed == 0
    assert daemons(lab)[1].strip() == "0" and state_of(lab, "gpu1").state != "ready"
    assert entry(lab, ["plan", "resume"], "gpu1").ok().changed
    status = entry(lab, ["status"], "head").ok().reports["head"][0]["facts"]["scheduler"]
    assert [(node["state"], node["gpus"]) for node in status["nodes"]] == [("ready", 2)]


@pytest.mark.slow
def test_absent_keeps_the_executors_settings_while_the_nodemanager_needs_them(lab):
    assert "the nodemanager" in pending(play_role(lab, "yarn_gpu", vars={"yarn_gpu_state": "absent"}).ok())
    assert "[gpu]" in lab.run("gpu1", "cat", f"{CONF}/container-executor.cfg")


@pytest.mark.slow
def test_absent_gives_the_same_files_back(lab):
    play_role(lab, "yarn_gpu", vars={"yarn_gpu_state": "absent", **CONSENT}).ok()
    assert files(lab) == lab.bare


@pytest.mark.slow
def test_a_drain_never_ends_a_running_container(lab):
    """On the node as absent left it, since only the default executor launches containers here."""
    offering(lab, 0)

    def post(resource, body):
        headers = {"Content-Type": "application/json"}
        request = Request(f"{url(lab)}/ws/v1/cluster/{resource}?user.name=lab", json.dumps(body).encode(), headers)
        return build_opener(ProxyHandler({})).open(request, timeout=60).read()

    application = json.loads(post("apps/new-application", {}))["application-id"]
    command = "touch /var/tmp/started; while [ ! -e /var/tmp/finish ]; do sleep 0.2; done; touch /var/tmp/finished"
    spec = {"am-container-spec": {"commands": {"command": command}}, "resource": {"memory": 1024, "vCores": 1}}
    post("apps", {"application-id": application, "application-name": "work", "max-app-attempts": 1, **spec})
    lab.run("gpu1", "timeout", "120", "sh", "-c", "until [ -e /var/tmp/started ]; do sleep 0.2; done")
    assert [job.name for job in offering(lab, 0).jobs] == ["work"]

    assert entry(lab, ["plan", "drain"], "gpu1", gpufleet_drain_seconds=2).codes == {"drain_timeout"}
    assert state_of(lab, "gpu1")[1:4] == ("ready", 8, 1)

    watch = "until [ -e /var/lib/gpufleet/yarn/closed ]; do sleep 0.2; done; sleep 15; touch /var/tmp/finish"
    lab.run("gpu1", "systemd-run", "sh", "-c", watch)
    entry(lab, ["plan", "drain"], "gpu1").ok()
    lab.run("gpu1", "test", "-e", "/var/tmp/finished")
    entry(lab, ["plan", "resume"], "gpu1").ok()


@pytest.mark.slow
def test_the_playbook_installs_again_after_absent_and_ends_with_the_smoke_query(lab):
    lab.add(hadoop.node("client", ["yarn_client"]))
    hadoop.install(lab, "client", "head")
    stand_in(lab, "spark", "client", standin_spark={"version": "3.5.5"})
    run = play(lab, "playbooks/yarn.yml", vars=CONSENT | rapids_settings()).ok()
    assert state_of(lab, "gpu1").gpus == 2
    assert any("proof" in report["facts"] for report in run.reports["client"])
    assert "spark.master=yarn" in lab.run("client", "cat", "/tmp/standin-spark.log")


@pytest.mark.slow
def test_a_node_on_cgroup_v2_is_refused_and_with_consent_is_rebooted_into_v1(lab):
    hadoop.pretend_cgroup_v2(lab, "gpu1", "update-grub")
    assert play_role(lab, "yarn_gpu", "--limit", "gpu1").codes == {"cgroup_v2"}
    play_role(lab, "yarn_gpu", "--limit", "gpu1", vars={"gpufleet_reboot": True}).ok()
    lab.run("gpu1", "test", "-e", "/boot-tool-arguments")
    assert "unified_cgroup_hierarchy=0" in lab.run("gpu1", "cat", "/etc/default/grub.d/gpufleet-cgroup-v1.cfg")
