"""Whatever a parser is given, it returns a result or refuses with a cause: no traceback, and no hang."""

import os
import signal
import socket
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import pages
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._htcondor import ads
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2 import scheduler as pj2
from ansible_collections.gpufleet.cluster.plugins.module_utils._spark import scheduler as spark
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu import scheduler as yarn
from unit.fuzz.mutation import mutate
from unit.fuzz.parsers import AD, MIB, PARSERS, as_json

HANG_SECONDS = 120
"""Of this process's own CPU time, so a busy machine does not count."""


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    earlier = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"It hangs on {tmp_path}/input."))
    yield
    signal.signal(signal.SIGVTALRM, earlier)


def outcome(name, data):
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        PARSERS[name].read(data)
    except Refusal as refusal:
        assert refusal.problems and all(all(problem) for problem in refusal.problems)
        return "refused"
    except BaseException:
        Path("input").write_bytes(data)
        print(f"The input is in {Path('input').resolve()}")
        raise
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return "read"


def repeated(parts, times):
    return b"".join(part * times if place % 2 else part for place, part in enumerate(parts))


def good_inputs(parser):
    folder = os.environ.get("GPUFLEET_SAMPLES")
    samples = sorted(Path(folder).glob(parser.samples)) if folder and parser.samples else []
    return parser.good + [path.read_bytes() for path in samples]


@pytest.mark.parametrize("count", [300, pytest.param(20000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_is_read_or_refused(name, count):
    random, good = Random(f"{name} {count}"), good_inputs(PARSERS[name])
    assert {outcome(name, data) for data in good} == {"read"}
    outcomes = Counter(outcome(name, mutate(random, random.choice(good))) for _ in range(count))
    print(name, dict(outcomes))
    # Otherwise the damage is too light to find anything, or too heavy to get past the first check.
    assert min(outcomes["read"], outcomes["refused"]) > count / 10


@pytest.mark.parametrize("size", [MIB // 16, pytest.param(16 * MIB, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "case"), [(name, case) for name in PARSERS for case in PARSERS[name].costly])
def test_costly_input_is_read_or_refused(name, case, size):
    parts = PARSERS[name].costly[case]
    times = (min(size, PARSERS[name].limit) - len(b"".join(parts[::2]))) // len(b"".join(parts[1::2]))
    assert outcome(name, repeated(parts, times)) in ("read", "refused")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (PARSERS[name].limit > 16 * MIB)) for name in PARSERS]
)
def test_the_size_limit_is_as_stated(name):
    parser = PARSERS[name]
    assert outcome(name, parser.good[0].ljust(parser.limit * 99 // 100)) == "read"  # Edits need some room.
    assert outcome(name, parser.good[0].ljust(parser.limit + 1)) == "refused"


@pytest.mark.parametrize(
    ("name", "case", "times", "cause"),
    [
        ("nvidia-smi", "GPUs", 1025, "more than 1024 GPUs"),
        ("Hadoop XML", "nesting", 200000, "more than 200000 elements"),
        ("Hadoop XML", "references", 100, "more than 65536 characters"),
        ("Hadoop XML", "namespace", 300, "namespace of more than 256"),
        ("Hadoop XML", "default attribute", 1, "declares attributes"),
        ("container-executor.cfg", "lines", 100000, "more than 100000 lines"),
        ("Spark", "nested lists", 100000, "not a JSON object"),
    ],
)
def test_what_is_small_but_costly_is_named(name, case, times, cause):
    with pytest.raises(Refusal, match=cause):
        PARSERS[name].read(repeated(PARSERS[name].costly[case], times))


def test_one_users_odd_job_does_not_hide_the_queue():
    odd = AD | {"Cmd": 5, "Iwd": None, "RequestGPUs": float("inf"), "RemoteHost": []}
    assert outcome("HTCondor", as_json([odd])) == "read"
    assert ads.parse(as_json([odd]).decode())[0].keys() == AD.keys() - {"Cmd", "Iwd", "RequestGPUs", "RemoteHost"}


@contextmanager
def trickling():
    """A web server whose page never ends, and is never silent."""
    done = threading.Event()

    def answer():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
            while not done.wait(0.01):
                connection.sendall(b" ")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            done.set()


@pytest.mark.parametrize("read", [pj2.read, spark.fetch, lambda url: yarn.ResourceManagers([url], "ann").nodes()])
def test_a_page_that_never_ends_is_given_up(read, monkeypatch):
    monkeypatch.setattr(pages, "BODY_SECONDS", 0.05)
    with trickling() as url, pytest.raises(Refusal, match="its page took more than"):
        read(url)
