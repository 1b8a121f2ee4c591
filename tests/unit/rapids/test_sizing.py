import math

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids import sizing
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids.sizing import Container, Executor, Node, size
from hypothesis import given, settings, strategies

GIB = 1024
NODES = strategies.builds(
    lambda gpus, cores, memory: Node(gpus * cores + gpus // 2, gpus * memory + 7, gpus),
    strategies.integers(1, 16),
    strategies.integers(1, 128),
    strategies.integers(GIB, 512 * GIB),
)
CONTAINERS = strategies.builds(
    Container, strategies.integers(1, 64), strategies.integers(GIB, 256 * GIB), strategies.sampled_from([1, 512, GIB])
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(strategies.lists(NODES, min_size=1, max_size=5), strategies.none() | CONTAINERS)
def test_every_gpu_of_every_node_gets_an_executor(nodes, container):
    executor = size(nodes, container)
    step = container.step_mib if container else 1
    granted = math.ceil((executor.heap_mib + executor.overhead_mib) / step) * step
    for node in nodes:
        assert executor.cores * node.gpus <= node.cores and granted * node.gpus <= node.memory_mib
    assert not container or (executor.cores <= container.cores and granted <= container.memory_mib)
    assert executor.heap_mib >= 512 and executor.overhead_mib >= executor.pinned_mib + 384
    assert math.floor(1 / float(executor.task_share)) == executor.cores
    assert executor.fits


def test_the_smallest_share_of_each_resource_decides():
    nodes = [Node(48, 128 * GIB, 4), Node(16, 24 * GIB, 1)]
    assert size(nodes) == Executor(12, 12 * GIB, 12 * GIB, 3 * GIB, "0.0833", True)


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({sizing.CORES: "4"}, {"cores": 4, "task_share": "0.25"}),
        ({sizing.TASK_CPUS: 8}, {"cores": 8, "task_share": "1"}),
        ({sizing.HEAP: " 24GB "}, {"heap_mib": 24 * GIB, "overhead_mib": 8 * GIB, "pinned_mib": 2 * GIB}),
        ({sizing.OVERHEAD: 28672}, {"heap_mib": 4 * GIB, "overhead_mib": 28 * GIB}),
        ({sizing.PINNED: "20g"}, {"heap_mib": 12 * GIB - 384, "overhead_mib": 20 * GIB + 384}),
        ({"spark.executor.pyspark.memory": "8g"}, {"heap_mib": 12 * GIB, "overhead_mib": 12 * GIB}),
        ({sizing.HEAP: "40g"}, {"heap_mib": 40 * GIB, "fits": False}),
        ({sizing.CORES: 9}, {"cores": 9, "fits": False}),
    ],
)
def test_the_rest_is_fitted_around_the_users_choice(chosen, expected):
    assert size([Node(8, 32 * GIB, 1)], given=chosen)._asdict().items() >= {"fits": True, **expected}.items()


@pytest.mark.parametrize("chosen", [{sizing.HEAP: "1.5g"}, {sizing.HEAP: "lots"}, {sizing.CORES: 0}])
def test_a_value_that_spark_would_reject_is_named(chosen):
    with pytest.raises(Refusal, match=next(iter(chosen))):
        size([Node(8, 32 * GIB, 1)], given=chosen)


def test_a_node_too_small_for_any_executor_is_refused():
    with pytest.raises(Refusal, match="512 MiB for each executor"):
        size([Node(8, 2 * GIB, 4)])
