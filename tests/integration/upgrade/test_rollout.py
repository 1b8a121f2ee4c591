"""The rollout itself, on GPU nodes that have no scheduler. The tests share one lab, and run in order."""

import json
import subprocess

import pytest
from gpufleet import Fleet
from gpufleet.lab import Node
from standins.driver_repo.control import change, shell, state
from support.ansible import play
from support.rollouts import (
    BAD,
    NEW,
    OLD,
    SETTINGS,
    UPGRADE,
    build,
    codes,
    drivers,
    other_driver,
    pin,
    sampling,
    traces,
)
from support.tools import BIN, REPO

NAMES = ("n1", "n2", "n3")


@pytest.fixture(scope="module")
def lab(make_lab):
    settings = dict(SETTINGS)
    return build(make_lab(*(Node(name, ["gpu"]) for name in NAMES), image="debian:12", vars=settings))


def command(lab, *arguments):
    done = subprocess.run([BIN / "gpufleet", *arguments, "-i", lab.inventory, "--json"], cwd=REPO, capture_output=True)
    result = json.loads(done.stdout)
    assert result["exit_code"] == done.returncode
    return result


def test_a_bad_driver_stops_at_the_canary_which_goes_back(lab):
    result = Fleet(lab.inventory).upgrade(variables={"nvidia_driver_version": BAD})
    assert result.exit_code == 1
    canary, *others = (result.hosts[name] for name in NAMES)
    assert [problem.code for problem in canary.problems] == ["gpu_off_bus", "rolled_back"]
    assert all(not host.changed and [item.code for item in host.warnings] == ["not_upgraded"] for host in others)
    assert {host.versions["driver"] for host in (canary, *others)} == set(drivers(lab).values()) == {OLD}
    assert not traces(lab)


@pytest.mark.slow
def test_a_node_with_gpu_work_is_left_and_the_next_is_the_canary(lab):
    pin(lab, nvidia_driver_version=NEW)
    change(lab, "n1", gpus={"processes": [{"gpu": 0, "pid": 4242, "name": "train.py"}]})
    # The wait for n1 uses up half of the time that its lease has to spare, so the next turn must renew it.
    with sampling(lambda: lab.run("n1", "cat", "/var/lib/gpufleet/lock")) as leases:
        result = command(lab, "upgrade", "--drain-seconds=31", "--batch=2", "-e", "gpufleet_lock_minutes=1")
    held = [json.loads(lease) for lease in leases if lease]
    assert held[-1]["taken"] - held[0]["taken"] > 31 and all(item["expires"] - item["taken"] > 90 for item in held)
    (problem,) = result["hosts"]["n1"]["problems"]
    assert problem["code"] == "drain_timeout" and "train.py" in problem["cause"]
    assert drivers(lab) == {"n1": OLD, "n2": NEW, "n3": NEW}
    assert not traces(lab)
    change(lab, "n1", gpus={})


@pytest.mark.slow
def test_a_dry_run_says_what_would_move(lab):
    result = command(lab, "upgrade", "--dry-run")
    assert result["exit_code"] == 4
    assert result["hosts"]["n1"]["changes"] == [{"what": "driver", "before": OLD, "after": NEW}]
    assert not result["hosts"]["n2"]["changed"] and drivers(lab)["n1"] == OLD
    play(lab, UPGRADE).ok()
    assert play(lab, UPGRADE).ok().changed == play(lab, "site.yml").ok().changed == 0


@pytest.mark.slow
def test_without_consent_a_reboot_stops_the_rollout_and_status_shows_it(lab):
    pin(lab, nvidia_driver_version=(wanted := other_driver(lab)))
    for name in NAMES:
        change(lab, name, stuck=True)
    assert command(lab, "upgrade")["exit_code"] == 3
    assert [state(lab, name)["boots"] for name in NAMES] == [[]] * 3
    assert list(traces(lab)) == ["n1"]
    assert codes(play(lab, "playbooks/status.yml").ok(), "warnings") == {"n1": {"upgrade_unfinished"}}

    assert command(lab, "upgrade", "--reboot", "--batch=2")["exit_code"] == 0
    first, *others = (state(lab, name)["boots"] for name in NAMES)
    assert len(first) == 1 and all(len(boots) == 1 and boots > first for boots in others)
    assert set(drivers(lab).values()) == {wanted} and not traces(lab)


@pytest.mark.slow
def test_a_node_that_cannot_go_back_stays_out_and_no_other_follows(lab):
    before, wanted = drivers(lab), other_driver(lab)
    change(lab, "n2", stuck=True, breaks_at_boot=True)
    run = play(lab, UPGRADE, vars={"nvidia_driver_version": wanted, "gpufleet_reboot": True})
    assert "left_drained" in codes(run)["n2"] and codes(run, "warnings")["n3"] == {"not_upgraded"}
    assert list(traces(lab)) == ["n2"]

    change(lab, "n2", broken=False, breaks_at_boot=False)
    play(lab, UPGRADE).ok()
    assert drivers(lab) == before and not traces(lab)


@pytest.mark.slow
def test_a_driver_that_is_no_longer_on_offer_is_left_only_with_consent(lab):
    before, wanted = drivers(lab)["n3"], other_driver(lab)
    # The index is edited and so loses its signature; the source is then trusted as it is.
    shell(
        lab,
        "n3",
        f"""cd /opt/standin/repos/nvidia/debian12/x86_64; rm InRelease Release
        awk -v RS= -v ORS='\\n\\n' '!/Version: {before}/' Packages >new; mv new Packages
        echo 'deb [trusted=yes] {SETTINGS["nvidia_driver_repository"]}/debian12/x86_64/ /' >/etc/apt/sources.list""",
    )
    assert play(lab, UPGRADE, "--limit=n3", vars={"nvidia_driver_version": wanted}).codes == {"no_way_back"}
    assert drivers(lab)["n3"] == before
    play(lab, UPGRADE, "--limit=n3", vars={"nvidia_driver_version": wanted, "gpufleet_upgrade_one_way": True}).ok()
    assert drivers(lab)["n3"] == wanted


@pytest.mark.slow
def test_a_canary_that_hangs_in_its_reboot_stops_the_rollout_in_good_order(lab):
    before = drivers(lab)
    change(lab, "n1", stuck=True)
    hang = b"#!/bin/sh\nsystemctl stop ssh\nsystemd-run --on-active=1 systemctl kill ssh user.slice\n"
    lab.run("n1", "install", "/dev/stdin", "/usr/sbin/shutdown", stdin=hang)
    wanted = OLD if before["n1"] == NEW else NEW
    settings = {"nvidia_driver_version": wanted, "gpufleet_reboot": True, "nvidia_driver_reboot_seconds": 5}
    run = play(lab, UPGRADE, "--limit=n1,n2", vars=settings)
    assert "not_upgraded" in codes(run, "warnings")["n2"] and "left_drained" in codes(run)["n1"], run.output
    assert lab.run("n2", "cat", "/var/lib/gpufleet/lock") == ""
