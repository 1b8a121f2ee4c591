from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout, targets
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rollout.rollout import Rollout, Turn


def rollout(folder, **turns):
    found = Rollout(folder)
    for place, (host, fields) in enumerate(turns.items()):
        found.save(host, Turn(**{"stage": "waiting", "parts": ["driver"], "batch": 4, "place": place, **fields}))
    return Rollout(folder)


def test_nodes_that_are_out_go_first_and_heads_last(tmp_path):
    both = {"parts": ["driver", "jdk"]}
    found = rollout(tmp_path, head={"head": True, **both}, z={}, a={}, b=both, c={"resumed": True}, d={"resumed": True})
    assert found.waiting() == ["c", "d", "b", "z", "a", "head"]
    assert found.sizes() == [2, 1]


def test_batches_grow_only_once_a_node_has_passed(tmp_path):
    assert rollout(tmp_path, a={"stage": "left"}, b={}).sizes() == [1, 1]
    assert rollout(tmp_path, a={"stage": "upgraded"}, b={}).sizes() == [4]


def test_a_node_that_is_out_or_has_failed_stops_every_batch_but_its_own(tmp_path):
    found = rollout(tmp_path, a={"stage": "out"}, b={"stage": "failed"}, c={"stage": "left"})
    assert (found.obstacles(), found.obstacles(["a"])) == (["a", "b"], ["b"])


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
