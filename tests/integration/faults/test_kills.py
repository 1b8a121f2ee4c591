"""The controller or the node dies during a first install of the driver, CUDA and the JDK."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from integration.faults.killing import NODE, kill_at, points, undisturbed
from support.snapshot import differences

POINTS = points()
# What differs between any two machines.
IDENTITY = r"/etc/(apt/apt.conf.d/90lab|ssh/|hosts|machine-id|environment|resolv.conf)|/var/lib/dbus/machine-id"
# A change that says that a part is not installed -> the part's files and packages.
PARTS = {
    "NVIDIA driver": r"package (lib)?(nvidia|cuda)|package (dkms|firmware-nvidia)|/var/lib/dkms|/usr/bin/nvidia",
    "cuda": r"/usr/local/cuda-",
    "jdk": r"package (openjdk|ca-certificates-java)|/usr/lib/jvm|/etc/java|/etc/ssl/certs/java",
}


@pytest.fixture(scope="module")
def reference():
    return undisturbed()


@pytest.fixture(scope="module")
def aftermaths(request, reference):
    """The selected points run side by side, each in a lab of its own."""
    chosen = [item.callspec.params["point"] for item in request.session.items if item.module is request.module]
    pool = ThreadPoolExecutor(min(os.cpu_count() + 1, 6))
    yield {point: pool.submit(kill_at, point, reference) for point in dict.fromkeys(chosen)}
    pool.shutdown(cancel_futures=True)


def unlike(reference, state):
    return {name: pair for name, pair in differences(reference.state, state).items() if not re.match(IDENTITY, name)}


def check(reference, aftermath):
    print(f"Killed in: {aftermath.task}")
    reports = aftermath.prediction.ok().reports[NODE]
    missing = {change["what"] for report in reports for change in report["changes"]}
    then = unlike(reference, aftermath.state_when_killed)
    for part in PARTS.keys() - missing:
        assert not [name for name in then if re.match(PARTS[part], name)], f"Half of {part} passed for all of it."

    aftermath.recovery.ok()
    assert unlike(reference, aftermath.state) == {}
    assert aftermath.temporary_files == []


@pytest.mark.slow
@pytest.mark.parametrize("point", POINTS, ids=str)
def test_the_next_run_converges(reference, aftermaths, point):
    check(reference, aftermaths[point].result())


@pytest.mark.parametrize("point", [POINTS[3], POINTS[18]], ids=str)
def test_a_sample_converges(reference, aftermaths, point):
    check(reference, aftermaths[point].result())
