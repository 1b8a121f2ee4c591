"""Upgrades under a stream of jobs on real schedulers. Each scheduler's tests share one cluster, and run in order."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from gpufleet._processes import end_tree
from gpufleet.lab import Lab
from standins.driver_repo.control import change
from support.ansible import play, started
from support.busy_clusters import WORKERS, HTCondor, Spark
from support.rollouts import BAD, UPGRADE, build, codes, drivers, other_driver, pin, proved, sampling, traces
from support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[HTCondor, Spark], ids=lambda kind: kind.name)
def cluster(request):
    nodes, settings = request.param.described()
    with Lab(f"test-upgrade-{request.param.name}", nodes, **settings) as lab:
        cluster = request.param(lab)
        build(lab)
        yield cluster


@pytest.fixture
def busy(cluster):
    """A stream of jobs, of which none may fail, on a cluster that never has more than one worker out."""
    eventually(lambda: cluster.serving() == set(WORKERS))
    cluster.start_stream()
    try:
        with sampling(cluster.serving) as seen:
            yield cluster
    finally:
        for name in WORKERS:
            cluster.release(name)
        cluster.end_stream()
    print(f"{len(cluster.finished())} jobs ended well; {len(seen)} readings of the scheduler")
    assert cluster.mishaps() == []
    assert min(map(len, seen)) == len(WORKERS) - 1


def test_every_node_is_upgraded_and_no_job_fails(busy):
    lab, before = busy.lab, drivers(busy.lab)
    pin(lab, nvidia_driver_version=(wanted := other_driver(lab)))
    run = play(lab, UPGRADE).ok()
    assert set(drivers(lab).values()) == {wanted} and not traces(lab)
    assert proved(run, busy.name) == busy.serving() == set(WORKERS)
    eventually(lambda: {(name, wanted) for name in WORKERS} <= set(busy.finished()))
    assert set(busy.finished()) & set(before.items())
    assert play(lab, "site.yml", "--check").ok().changed == 0


def test_a_bad_version_stops_at_the_canary_which_serves_again(busy):
    lab, before = busy.lab, drivers(busy.lab)
    run = play(lab, UPGRADE, vars={"nvidia_driver_version": BAD})
    assert codes(run) == {"w1": {"gpu_off_bus", "rolled_back"}}
    assert drivers(lab) == before and busy.serving() == set(WORKERS) and not traces(lab)
    ran = busy.finished().count(("w1", before["w1"]))
    eventually(lambda: busy.finished().count(("w1", before["w1"])) > ran)


def test_a_run_that_is_killed_while_it_drains_is_completed_by_the_next(busy):
    lab = busy.lab
    pin(lab, nvidia_driver_version=(wanted := other_driver(lab)))
    busy.hold("w1")
    with started(lab, UPGRADE) as (process, _), ThreadPoolExecutor() as pool:
        pool.submit(process.stdout.read)
        eventually(lambda: "w1" not in busy.serving())
        end_tree(process.pid)
    assert codes(play(lab, "playbooks/status.yml").ok(), "warnings") == {"w1": {"upgrade_unfinished"}}

    def mark():
        return lab.run("w1", "cat", f"/var/lib/gpufleet/drained/{busy.name}")

    first = mark()
    with ThreadPoolExecutor() as pool:
        again = pool.submit(play, lab, UPGRADE)
        eventually(lambda: again.done() or mark() != first)
        assert wanted not in drivers(lab).values()
        busy.release("w1")
        again.result().ok()
    assert set(drivers(lab).values()) == {wanted} and busy.serving() == set(WORKERS) and not traces(lab)


def test_a_job_that_outlasts_the_deadline_is_left_to_run(busy):
    lab, before = busy.lab, drivers(busy.lab)
    busy.hold("w1")
    run = play(
        lab, UPGRADE, "--limit=w1", vars={"nvidia_driver_version": other_driver(lab), "gpufleet_drain_seconds": 5}
    )
    assert codes(run) == {"w1": {"returns_later" if busy.name == "spark" else "drain_timeout"}}
    assert drivers(lab) == before and not traces(lab)
    busy.release("w1")
    eventually(lambda: busy.serving() == set(WORKERS))


def test_a_node_that_an_admin_drained_stays_drained_through_a_reboot(cluster):
    lab, wanted = cluster.lab, other_driver(cluster.lab)
    cluster.drain_by_hand("w2")
    eventually(lambda: "w2" not in cluster.serving())
    change(lab, "w2", stuck=True)
    settings = {"nvidia_driver_version": wanted}
    with sampling(cluster.serving) as seen:
        assert play(lab, UPGRADE, "--limit=w2", vars=settings).codes == {"reboot_pending"}
        lab.run("w2", "shutdown")  # The stand-in kernel's reboot, and then the node's own.
        lab.restart("w2")
        play(lab, UPGRADE, "--limit=w2", vars=settings).ok()
    assert drivers(lab)["w2"] == wanted and not traces(lab)
    assert not any("w2" in serving for serving in [*seen, cluster.serving()])
    cluster.return_by_hand("w2")
    eventually(lambda: "w2" in cluster.serving())


def test_a_worker_that_loses_its_driver_leaves_its_scheduler_first(cluster):
    gone = {f"{cluster.name}_state": "absent", "nvidia_driver_state": "absent"}
    run = play(cluster.lab, "site.yml", "--limit=w3", "--skip-tags=prove", vars=gone).ok()
    changed = [change["what"] for report in run.reports["w3"] for change in report["changes"]]
    assert changed.index(f"{cluster.name} node") < changed.index("NVIDIA driver")
    assert cluster.serving() == {"w1", "w2"}
