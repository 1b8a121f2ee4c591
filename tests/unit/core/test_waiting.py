from types import SimpleNamespace

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import waiting


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(waiting, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept)))
    return slept


@pytest.mark.parametrize("seconds", [0, -1])
def test_the_condition_is_checked_even_with_no_time_left(pauses, seconds):
    assert waiting.wait_until(lambda: "yes", seconds) is True
    assert waiting.wait_until(lambda: None, seconds) is False
    assert pauses == []


@pytest.mark.parametrize(("ready_at", "answer", "waited"), [(2, True, 2), (3, True, 3), (4, False, 3)])
def test_the_wait_ends_with_the_condition_or_with_a_check_at_the_deadline(pauses, ready_at, answer, waited):
    assert waiting.wait_until(lambda: sum(pauses) >= ready_at, 3, 1) is answer
    assert sum(pauses) == waited


def test_pauses_grow_up_to_a_limit(pauses):
    assert list(waiting.attempts(15, 1, longest=5)) == [0, 1, 2, 3, 4, 5]
    assert pauses == [1, 2, 4, 5, 5]
