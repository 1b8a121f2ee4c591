"""The lock, with real runs as its holders."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from gpufleet import Fleet
from integration.driver.helpers import Sleeper, local


@pytest.fixture
def lease(tmp_path):
    return tmp_path / "state/lock"


@pytest.fixture
def locked(playbook, lease):
    """`locked(*tasks)` writes a playbook that does them under the lock."""
    take, release = ({"gpufleet.cluster.lock": {"state": s, "path": str(lease)}} for s in ("held", "released"))
    return lambda *tasks: playbook(take, *tasks, release)


def test_the_second_run_is_told_who_holds_the_host_and_a_killed_holder_does_not_block(locked, lease, tmp_path):
    sleeper, cancel = Sleeper(tmp_path), threading.Event()
    second = locked({"report": {"notes": ["second"]}})
    with ThreadPoolExecutor() as threads:
        threads.submit(Fleet(local()).run, locked(sleeper.task), cancel=cancel)
        try:
            holder = sleeper.wait()[2]
            refused = Fleet(local()).run(second)
            assert Fleet(local()).run(second, dry_run=True).ok
        finally:
            cancel.set()
    (problem,) = refused.hosts["a"].problems
    assert (problem.code, refused.notes) == ("locked", ())
    assert f"process {holder.pid}" in problem.cause

    assert json.loads(lease.read_text())["holder"]["pid"] == holder.pid
    after = Fleet(local("a", "alias")).run(second)
    assert (after.ok, after.changed, after.notes) == (True, False, ("second",))
    assert lease.read_text() == ""


def test_another_controllers_lease_holds_until_it_expires_or_is_broken(locked, lease):
    def held_elsewhere(until):
        holder = {"user": "ana", "controller": "elsewhere", "pid": 1, "pids": "", "started": None}
        lease.parent.mkdir(exist_ok=True)
        lease.write_text(json.dumps({"holder": holder, "taken": 0, "expires": until}))

    fleet, path = Fleet(local()), locked()
    held_elsewhere(until=2**40)
    (problem,) = fleet.run(path).hosts["a"].problems
    assert "ana@elsewhere" in problem.cause
    assert "gpufleet_break_lock" in problem.remedy
    assert fleet.run(path, variables={"gpufleet_break_lock": "true"}).ok

    held_elsewhere(until=1)
    assert fleet.run(path).ok


def test_a_suspended_lease_is_free_for_others(playbook, lease):
    def lock(state):
        return {"gpufleet.cluster.lock": {"state": state, "path": str(lease)}, "register": "locks"}

    tell = {"report": {"notes": ["{{ locks.held | join }}."]}}
    result = Fleet(local()).run(playbook(lock("held"), lock("listed"), tell, lock("suspended"), lock("listed"), tell))
    assert (result.notes, lease.read_text()) == (("a.", "."), "")
