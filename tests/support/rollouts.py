"""GPU nodes on the stand-in driver packages, and ways to watch them through an upgrade."""

import threading
from contextlib import contextmanager

from standins.driver_repo.contents import BAD as BAD
from standins.driver_repo.control import loaded

from .ansible import play, play_tasks
from .tools import REPO

UPGRADE = "playbooks/upgrade.yml"
OLD, NEW = "580.95.05", "580.178.04"
JOURNAL = "/var/lib/gpufleet/upgrade.json"
SETTINGS = {
    "gpufleet_host_root": "/opt/standin/host",
    "nvidia_driver_repository": "http://127.0.0.1:8765/nvidia",
    "nvidia_driver_version": OLD,
}


def build(lab):
    """Make the group gpu's nodes GPU machines, and build the cluster on the old driver."""
    play_tasks(lab, [{"include_tasks": REPO / "tests/standins/driver_repo/install.yml"}], hosts="gpu").ok()
    play(lab, "site.yml", "--skip-tags=prove").ok()
    return lab


def gpu_nodes(lab):
    return [node.name for node in lab.nodes if "gpu" in node.groups]


def drivers(lab):
    return {name: loaded(lab, name) for name in gpu_nodes(lab)}


def other_driver(lab):
    return OLD if NEW in drivers(lab).values() else NEW


def pin(lab, **settings):
    lab.vars.update(settings)
    lab.save()


def traces(lab):
    """What an upgrade keeps on a node until it has finished there."""
    script = f"ls -d {JOURNAL} /var/lib/gpufleet/drained/* /etc/systemd/system/*/gpufleet-held.conf 2>/dev/null; true"
    return {node.name: found for node in lab.nodes if (found := lab.run(node.name, "sh", "-c", script).split())}


def codes(run, kind="problems"):
    """Each host's codes of that kind, for the hosts that have any."""
    found = {
        host: {item["code"] for report in reports for item in report[kind]} for host, reports in run.reports.items()
    }
    return {host: kinds for host, kinds in found.items() if kinds}


def last_scheduler(run):
    """What `status` lists in the end."""
    facts = (report["facts"] for reports in run.reports.values() for report in reports)
    return [found["scheduler"] for found in facts if "scheduler" in found][-1]


def node_states(run):
    return {node["name"]: node["state"] for node in last_scheduler(run)["nodes"]}


def proved(run, target):
    proofs = (report["facts"].get("proof") for reports in run.reports.values() for report in reports)
    return {name for proof in proofs if proof and proof["target"] == target for name in proof["passed"]}


@contextmanager
def sampling(read, seconds=1.0):
    """Gives a list that gets a value of `read()` every so often."""
    values, errors, done = [], [], threading.Event()

    def sample():
        try:
            while not done.wait(seconds):
                values.append(read())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield values
    finally:
        done.set()
        thread.join()
    assert not errors
