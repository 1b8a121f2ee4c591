"""The role against a real API server, scheduler and controller manager. The tests play the kubelet's part."""

import json
import os
import threading
from types import SimpleNamespace

import pytest
from integration.driver.helpers import gpufleet
from standins.kubernetes_cluster.control_plane import control_plane, until
from support.ansible import play

ROOM = {"cpu": "8", "memory": "32Gi", "pods": "30"}
UNPULLABLE = "registry.invalid/nvhpc:1"


def act_as_kubelet(cluster):
    for pod in json.loads(cluster.kubectl("get", "pods", "-A", "-o", "json"))["items"]:
        name, place = pod["metadata"]["name"], ("-n", pod["metadata"]["namespace"])
        status = {"phase": "Running"}
        if pod["spec"]["containers"][0]["image"] == UNPULLABLE:
            state = {"waiting": {"reason": "ErrImagePull", "message": "no such host"}}
            seed = {"name": "seed", "state": state, "image": "", "imageID": "", "ready": False, "restartCount": 0}
            status = {"initContainerStatuses": [seed]}
        if "deletionTimestamp" in pod["metadata"]:
            cluster.kubectl("delete", "pod", name, *place, "--force", "--wait=false", check=False)
        elif pod["spec"].get("nodeName") and not status.items() <= pod["status"].items():
            patch = ("--subresource=status", "--type=merge", "-p", json.dumps({"status": status}))
            cluster.kubectl("patch", "pod", name, *place, *patch, check=False)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as cluster:
        for name, gpus, taints in (("dgx", 4, [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]), ("cpu", 0, [])):
            room = {**ROOM, "nvidia.com/gpu": gpus}
            cluster.create("Node", name, status={"capacity": room, "allocatable": room})
            cluster.kubectl("patch", "node", name, "--type=merge", "-p", json.dumps({"spec": {"taints": taints}}))
        for number in range(3):
            cluster.add_volume(f"disk{number}", f"/data/{number}")
        ending = threading.Event()

        def kubelet():
            while not ending.wait(1):
                act_as_kubelet(cluster)

        thread = threading.Thread(target=kubelet)
        thread.start()
        yield cluster
        ending.set()
        thread.join()


@pytest.fixture
def course(cluster, tmp_path, request):
    """A namespace, and `run`, which applies the playbook as a teacher who has rights only there."""
    name = request.node.name.replace("_", "-")[:40].rstrip("-")
    kubeconfig = cluster.add_namespace(name)

    def run(*arguments, **settings):
        named = {key if key.startswith("gpufleet") else f"k8s_workspace_{key}": settings[key] for key in settings}
        inventory = tmp_path / "hosts.yml"
        inventory.write_text(json.dumps({"all": {"vars": {"k8s_workspace_grace_seconds": 0, **named}}}))
        environment = {"KUBECONFIG": str(kubeconfig), "TMPDIR": str(tmp_path)}
        return play(inventory, "playbooks/kubernetes.yml", "--skip-tags=prove", *arguments, env=environment)

    yield SimpleNamespace(name=name, run=run, files=tmp_path / "workspaces", get=lambda kind: cluster.get(kind, name))
    cluster.kubectl("delete", "pods", "--all", "--force", "-n", name)


def findings(run, kind):
    return [item for report in run.reports["localhost"] for item in report[kind]]


def test_life_cycle_of_workspaces(cluster, course):
    settings = {"users": ["ann", {"name": "bob", "gpus": 0}], "claim": "shared", "create_claim": True}
    first = course.run(**settings).ok()
    assert not course.get("pods")
    assert f"kubectl -n {course.name} exec -it ann-nvhpc-cuda -- /bin/bash" in first.output

    # A student applies her own pod. The role takes it as its own, and starts the other.
    cluster.kubectl("apply", "-f", course.files / "ann/pods.yml")
    ann = course.get("pods")["ann-nvhpc-cuda"]["metadata"]["uid"]
    started = course.run(start=True, **settings).ok()
    assert [change["what"] for change in findings(started, "changes")] == ["pod/bob-nvhpc-cuda"]
    pods = course.get("pods")
    assert {name: pod["spec"]["nodeName"] for name, pod in pods.items()} == {
        "ann-nvhpc-cuda": "dgx",
        "bob-nvhpc-cuda": "cpu",
    }
    cluster.kubectl("apply", "-f", course.files / "bob/pods.yml")  # It fails if the running pod differs.

    cluster.kubectl("delete", "pod", "bob-nvhpc-cuda", "-n", course.name)
    assert course.run(**settings).ok().changed == 0

    waiting = course.run(gpus=2, **settings).ok()
    assert [item["what"] for item in findings(waiting, "pending")] == ["pod/ann-nvhpc-cuda"]
    assert course.get("pods")["ann-nvhpc-cuda"]["metadata"]["uid"] == ann
    course.run(gpus=2, gpufleet_restart=True, **settings).ok()
    container = course.get("pods")["ann-nvhpc-cuda"]["spec"]["containers"][0]
    assert container["resources"]["limits"] == {"nvidia.com/gpu": "2"}

    course.run(state="absent", **settings).ok()
    assert not course.get("pods") and not list(course.files.iterdir())
    assert list(course.get("configmaps")) == ["kube-root-ca.crt"]
    claim = course.get("pvc")["shared"]
    assert claim["status"]["phase"] == "Bound" and "deletionTimestamp" not in claim["metadata"]


@pytest.mark.slow
def test_a_second_install_finds_the_claim_that_absent_left(cluster, course):
    def objects():
        kinds = ("pods", "configmaps", "pvc", "secrets", "services", "serviceaccounts")
        return {f"{kind}/{name}": item["metadata"]["uid"] for kind in kinds for name, item in course.get(kind).items()}

    cluster.add_volume("spare", "/data/spare")
    until(lambda: course.get("configmaps"), "the namespace's own ConfigMap")
    settings, bare = {"users": ["ann"], "claim": "shared", "create_claim": True, "start": True}, objects()
    course.run(**settings).ok()
    first = objects()
    course.run(state="absent", **settings).ok()
    assert objects() == {**bare, "pvc/shared": first["pvc/shared"]}
    course.run(**settings).ok()
    assert objects().keys() == first.keys() and objects()["pvc/shared"] == first["pvc/shared"]
    assert course.get("pods")["ann-nvhpc-cuda"]["status"]["phase"] == "Running"


def test_each_failure_names_its_cause_and_holds_up_nobody_else(cluster, course):
    cluster.create("ResourceQuota", "gpus", course.name, spec={"hard": {"requests.nvidia.com/gpu": "8"}})
    for name, fields in (("shared", {}), ("lost", {"storageClassName": "no-such-class"})):
        spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, **fields}
        cluster.create("PersistentVolumeClaim", name, course.name, spec=spec)
    until(lambda: course.get("pvc")["shared"]["status"]["phase"] == "Bound", "the claim")
    until(lambda: course.get("quota")["gpus"]["status"].get("used"), "the quota")
    until(lambda: course.get("events"), "the other claim's event")
    users = [
        "fine",
        {"name": "big", "gpus": 5},
        {"name": "greedy", "gpus": 4},
        {"name": "typo", "gpus": 0, "image": UNPULLABLE},
        {"name": "homeless", "gpus": 0, "claim": "lost"},
    ]
    run = course.run(users=users, claim="shared", start=True)
    causes = {problem["code"]: problem["cause"] for problem in findings(run, "problems")}
    assert run.rc != 0 and sorted(causes) == ["claim_unbound", "image_pull", "no_free_gpu", "quota_exceeded"]
    assert "big-nvhpc-cuda" in causes["no_free_gpu"] and "Insufficient nvidia.com/gpu" in causes["no_free_gpu"]
    assert 'pods "greedy-nvhpc-cuda" is forbidden: exceeded quota: gpus' in causes["quota_exceeded"]
    assert "no such host" in causes["image_pull"]
    assert '"no-such-class" not found' in causes["claim_unbound"]
    assert course.get("pods")["fine-nvhpc-cuda"]["status"]["phase"] == "Running"


def test_check_mode_and_refusals_change_nothing(course):
    planned = course.run("--check", users=["ann"], start=True).ok()
    assert len(findings(planned, "changes")) == 4
    refused = course.run(users=["ann"], pod_spec={"runtimeClassName": "nvidia"})
    assert refused.codes == {"kubernetes_refused"} and "RuntimeClass" in refused.output
    assert course.run(users=["ann"], namespace="kube-system").codes == {"forbidden"}
    assert not course.get("pods") and not course.get("pvc") and not course.files.exists()


def test_without_the_collection_only_this_target_is_refused(tmp_path):
    without = {"ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"}
    run = play(
        "localhost,", "playbooks/kubernetes.yml", "-c", "local", vars={"k8s_workspace_users": ["ann"]}, env=without
    )
    assert run.codes == {"missing_extra"}, run.output


@pytest.mark.slow
def test_the_starter_plans_and_still_does_once_it_has_written_the_pods_files(cluster, tmp_path):
    environment = {**os.environ, "KUBECONFIG": str(cluster.add_namespace("starter")), "XDG_STATE_HOME": str(tmp_path)}
    folder = tmp_path / "fleet"
    commands = [("init", "kubernetes", folder), *((name, "-i", folder) for name in ("plan", "apply", "plan"))]
    done = [gpufleet(*command, env=environment, cwd=tmp_path) for command in commands]
    assert [item.returncode for item in done] == [0, 4, 0, 0], [item.stdout + item.stderr for item in done]
    assert (folder / "workspaces/user01/pods.yml").exists()
