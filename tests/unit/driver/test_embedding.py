"""What a host program does with results, and what a pipe shows."""

import copy
import dataclasses
import io
import pickle

import pytest
from gpufleet import Result, TimedOut
from gpufleet._tally import Tally
from gpufleet.cli.progress import PlainView
from gpufleet.events import Progress, StepFinished, StepStarted
from rich.console import Console


@pytest.fixture
def result():
    tally = Tally()
    report = {"format": 1, "facts": {"versions": {"jdk": "17"}}}
    tally.take({"kind": "result", "host": "a", "step": "", "status": "ok", "reports": [report], "error": None})
    return tally.result(Result("apply"))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_results_and_their_exceptions_can_be_copied_and_stay_frozen(result, clone):
    error = TimedOut(*result.problems)
    error.result = result
    assert clone(result) == clone(error).result == result
    with pytest.raises(TypeError):
        clone(result).hosts["a"].versions["jdk"] = "21"


def test_a_result_is_a_plain_dataclass(result):
    assert dataclasses.asdict(result)["hosts"]["a"]["versions"] == {"jdk": "17"}


def test_a_pipe_shows_only_the_steps_that_ran():
    screen = Console(file=io.StringIO())
    view = PlainView(screen)
    for step, statuses in {"Remove": ["skipped", "skipped"], "Install": ["skipped", "changed"]}.items():
        for host, status in zip("ab", statuses, strict=True):
            view.show(StepStarted(host, step))
            view.show(StepFinished(host, step, status))
    view.show(StepStarted("a", "Download"))
    view.show(Progress("a", "jdk.tgz", 1000))
    assert screen.file.getvalue().splitlines() == ["Install", "  b: changed", "Download", "  a: jdk.tgz 1.0 kB"]


@pytest.mark.parametrize("role", ["", "jdk: "])
@pytest.mark.parametrize("status", ["ok", "failed", "unreachable"])
def test_a_pipe_shows_argument_validation_only_if_it_fails(role, status):
    step = f"{role}Validating arguments against arg spec 'main' - Install a JDK"
    screen = Console(file=io.StringIO())
    view = PlainView(screen)
    for host, outcome in {"a": "ok", "b": status}.items():
        view.show(StepStarted(host, step))
        view.show(StepFinished(host, step, outcome))
    assert screen.file.getvalue().splitlines() == ([] if status == "ok" else [step, f"  b: {status}"])
