import pytest
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout, targets
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rollout.rollout import HostState, Rollout


def rollout(folder, **states):
    found = Rollout(folder)
    for index, (host, fields) in enumerate(states.items()):
        usual = {"stage": "waiting", "parts": ["driver"], "batch_size": 4, "inventory_index": index}
        found.save(host, HostState(**usual | fields))
    return Rollout(folder)


def test_unfinished_upgrades_go_first_and_heads_last(tmp_path):
    both = {"parts": ["driver", "jdk"]}
    found = rollout(tmp_path, head={"head": True, **both}, z={}, a={}, b=both, c={"resumed": True}, d={"resumed": True})
    assert found.waiting() == ["c", "d", "b", "z", "a", "head"]
    assert found.batch_sizes() == [2, 1]


def test_batches_grow_only_once_a_node_has_passed(tmp_path):
    assert rollout(tmp_path, a={"stage": "skipped"}, b={}).batch_sizes() == [1, 1]
    assert rollout(tmp_path, a={"stage": "upgraded"}, b={}).batch_sizes() == [4]


def test_a_node_that_is_out_or_has_failed_stops_every_batch_but_its_own(tmp_path):
    found = rollout(tmp_path, a={"stage": "out_of_service"}, b={"stage": "failed"}, c={"stage": "skipped"})
    assert (found.blockers(), found.blockers(["a"])) == (["a", "b"], ["b"])


def test_the_smallest_batch_size_of_the_waiting_hosts_wins(tmp_path):
    found = rollout(tmp_path, a={"stage": "upgraded", "batch_size": 1}, b={"batch_size": 3}, c={})
    assert found.batch_sizes() == [3]


def test_serial_is_valid_when_no_host_waits(tmp_path):
    assert rollout(tmp_path).batch_sizes() == [1, 1]
    assert rollout(tmp_path, a={"stage": "upgraded"}).batch_sizes() == [1]


@pytest.mark.parametrize(
    ("earlier", "as_canary", "in_a_batch"),
    [
        ("waiting", True, True),
        ("skipped", True, True),
        ("upgraded", False, True),
        ("out_of_service", False, False),
        ("failed", False, False),
    ],
)
def test_the_gate_follows_the_stage_of_earlier_hosts(tmp_path, earlier, as_canary, in_a_batch):
    found = rollout(tmp_path, a={"stage": earlier}, b={})
    assert (found.may_start(["b"], True), found.may_start(["b"], False)) == (as_canary, in_a_batch)


def test_every_schedulers_worker_can_be_drained_and_gets_a_job():
    every = layout.targets(["all"])
    for target in (target for target in every.values() if len(target["groups"]) > 1):
        roles = targets.worker_roles(every, [target["workers"]], lambda name: None)
        (role,) = (role for role in roles if layout.has_entry(role, "drain"))
        assert layout.has_entry(role, "resume") and (
            layout.has_entry(role, "prove_drained") or layout.has_entry(role, "prove_resumed")
        )
        assert not targets.is_head(every, [target["workers"], "gpu"])
        assert targets.is_head(every, target["groups"])
