import copy

import pytest
import yaml
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._k8s_workspace import (
    changes,
    diagnosis,
    manifests,
    proof,
)
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._k8s_workspace.users import read_users

GPU = "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-0)\n"


def settings(*users, consent=False, **given):
    defaults = {name: option.get("default") for name, option in layout.options(["k8s_workspace"]).items()}
    named = {f"k8s_workspace_{name}": value for name, value in {"users": list(users or ["ann"]), **given}.items()}
    return defaults | named | {"gpufleet_restart": consent}


def pod_of(chosen, phase="Running"):
    pod = manifests.pod(read_users(chosen)[0], "lab", chosen)
    pod["metadata"]["uid"] = "pod"
    return pod | {"status": {"phase": phase}}


def work(chosen, pod=None):
    namespace = changes.Namespace("lab", {"ann-nvhpc-cuda": pod} if pod else {}, {}, {})
    return changes.plan(read_users(chosen), namespace, chosen)


@pytest.mark.parametrize(
    ("users", "said"),
    [
        (["Ann"], "lower-case"),
        (["../ann"], "pod's name"),
        (["a" * 53], "at most 52"),
        ([83], "quotes"),
        (["ann", " ann "], "2 times"),
        ([{"name": "ann", "gpu": 2}], "gpu"),
        ([{"name": "ann", "gpus": 0.5}], "gpus"),
        ([{"name": "ann", "gpus": -1}], "0 or more"),
        ([{"gpus": 1}], "name"),
        ([{"name": "ann", "sub_path": "../bob"}], "leaves the claim"),
        ([{"name": "ann", "claim": "c", "sub_path": "."}, {"name": "bob", "claim": "c"}], "each other's files"),
    ],
)
def test_a_bad_list_of_users_is_refused_with_the_cause(users, said):
    with pytest.raises(Refusal, match=said):
        read_users(settings(*users))


def test_every_container_has_a_gpu_limit_and_one_of_zero_hides_the_devices():
    for gpus in (0, 2):
        spec = yaml.safe_load(manifests.as_file(pod_of(settings({"name": "ann", "gpus": gpus}))))["spec"]
        for container, limit in ((spec["initContainers"][0], 0), (spec["containers"][0], gpus)):
            assert container["resources"]["limits"] == {"nvidia.com/gpu": limit}
            assert ({"name": "NVIDIA_VISIBLE_DEVICES", "value": "none"} in container.get("env", [])) == (limit == 0)
            assert {"name": "workspace", "mountPath": "/workspace", "subPath": "ann"} in container["volumeMounts"]


@pytest.mark.parametrize(
    "given",
    [{"pod_spec": {"containers": []}}, {"resources": {"limits": {"nvidia.com/gpu": 4}}}, {"resources": {"cpu": 2}}],
)
def test_no_other_setting_gets_round_the_gpu_limit(given):
    with pytest.raises(Refusal):
        pod_of(settings(**given))


@pytest.mark.parametrize(
    ("phase", "now", "replaced", "pending"),
    [
        ("Running", {"start": True}, False, False),
        ("Running", {"start": True, "gpus": 2}, False, True),
        ("Running", {"image": "other:1"}, False, True),
        ("Running", {"pod_spec": {"nodeSelector": {"a": "b"}}}, False, True),
        ("Running", {"gpus": 2, "consent": True}, True, False),
        ("Running", {"consent": True}, False, False),
        ("Pending", {"gpus": 2, "start": True}, True, False),
        ("Failed", {"start": True}, True, False),
        ("Failed", {"gpus": 2}, False, False),
    ],
)
def test_a_pod_in_use_is_replaced_only_with_consent(phase, now, replaced, pending):
    planned = work(settings(**now), pod_of(settings(), phase))
    assert (bool(planned.delete), bool(planned.pending)) == (replaced, pending)


def test_a_users_own_gpu_count_is_noticed_and_an_image_mirror_is_not():
    mirrored = pod_of(settings())
    mirrored["spec"]["containers"][0]["image"] = "mirror.example/" + mirrored["spec"]["containers"][0]["image"]
    assert not work(settings(), mirrored).pending
    edited = copy.deepcopy(mirrored)
    edited["spec"]["containers"][0]["resources"] = {}
    assert "no GPU limit" in work(settings(), edited).pending[0].reason


def test_removal_spares_a_pod_that_was_made_by_hand():
    pod = pod_of(settings())
    del pod["metadata"]["labels"]
    planned = work(settings(state="absent"), pod)
    assert not planned.delete and planned.warnings[0].code == "not_ours"


def test_a_mistyped_claim_is_not_created():
    with pytest.raises(Refusal, match="has no claim cuorse"):
        work(settings(claim="cuorse"))


def events(uid, *reasons):
    return [
        {"involvedObject": {"uid": uid}, "metadata": {"resourceVersion": str(9 + n)}, "reason": reason, "message": "m"}
        for n, reason in enumerate(reasons)
    ]


@pytest.mark.parametrize(
    ("scheduler", "history", "code"),
    [
        ("1 Insufficient nvidia.com/gpu.", [], "no_free_gpu"),
        ("1 Insufficient nvidia.com/gpu.", events("pod", "TriggeredScaleUp", "FailedScheduling"), None),
        ("1 Insufficient memory.", [], "unschedulable"),
        ("pod has unbound immediate PersistentVolumeClaims.", events("claim", "ExternalProvisioning"), None),
        ("pod has unbound immediate PersistentVolumeClaims.", events("claim", "FailedBinding"), "claim_unbound"),
        (None, events("pod", "Scheduled", "FailedMount"), "pod_cannot_start"),
        (None, events("pod", "FailedMount", "Pulling"), None),
        (None, events("an earlier pod", "FailedMount"), None),
    ],
)
def test_only_a_pod_that_makes_no_progress_has_an_obstacle(scheduler, history, code):
    pod = pod_of(settings(), "Pending")
    if scheduler:
        pod["status"]["conditions"] = [{"reason": "Unschedulable", "message": scheduler}]
    else:
        pod["spec"]["nodeName"] = "dgx"
    found = diagnosis.obstacle(pod, {"metadata": {"uid": "claim"}}, history)
    assert (found and found.code) == code


def test_a_failed_seeding_is_reported_in_its_own_words():
    pod = pod_of(settings(), "Failed")
    ended = {"exitCode": 1, "reason": "Error", "message": "mkdir: Permission denied"}
    pod["status"]["initContainerStatuses"] = [{"state": {"terminated": ended}}]
    assert "Permission denied" in diagnosis.ending(pod).cause


@pytest.mark.parametrize(
    ("gpus", "status", "output", "expected"),
    [
        (1, 0, f"step: nvidia-smi\n{GPU}step: make\nstep: the kernel\nPASSED", True),
        (1, 1, f"step: nvidia-smi\n{GPU}step: make\nstep: the kernel\ncudaMalloc: out of memory", False),
        (1, 1, f"step: nvidia-smi\n{GPU}step: make\nstep: the kernel\nFAILED", "the kernel failed: FAILED"),
        (1, 127, "step: nvidia-smi\nnvidia-smi: not found", "nvidia-smi failed"),
        (1, 124, f"step: nvidia-smi\n{GPU}step: make\n", "make did not end"),
        (1, 1, "mktemp: Read-only file system", "Read-only"),
        (0, 0, f"step: nvidia-smi\n{GPU}step: make\n", "its limit is 0"),
    ],
)
def test_the_proof_passes_fails_or_finds_the_gpu_busy(gpus, status, output, expected):
    found = proof.verdict(read_users(settings(gpus=gpus))[0], status, output)
    assert found is expected if isinstance(expected, bool) else expected in found.cause
