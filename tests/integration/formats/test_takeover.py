"""Today's code takes over a cluster that an earlier release built, without disturbing it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from gpufleet.lab import Node
from integration.live.cluster import SETTINGS
from standins.pj2 import miniature
from support.ansible import play
from support.rollouts import proved
from support.tools import REPO, run

pytestmark = pytest.mark.slow

MASTER, WORKER = "gpufleet-spark-master", "gpufleet-spark-worker"
TRACKER, LAUNCHER = "gpufleet-pj2-tracker", "gpufleet-pj2-launcher"
# Each format of the state on nodes -> a commit that writes it, the daemons that a takeover must restart, and those
# that it may restart.
FORMATS = {
    # The Tracker's unit has since gained the wrapper class TrackerMain, which fixes a bug. A new Tracker knows no
    # nodes, so its Launchers may have to start again to register with it.
    1: ("55e5ebb8e643c2b3e60350ea428b83b14e9c82b5", {TRACKER}, {LAUNCHER}),
}
WORKERS = ("w1", "w2")
NODES = (
    Node("head", ["spark_master", "pj2_tracker", "htcondor_manager", "htcondor_submit"]),
    *(Node(name, ["spark_worker", "pj2_launcher", "htcondor_execute"]) for name in WORKERS),
)
DAEMONS = {"head": (MASTER, TRACKER, "condor"), **dict.fromkeys(WORKERS, (WORKER, LAUNCHER, "condor"))}
# No secret is given, so the old code generates them all.
VARIABLES = {name: value for name, value in SETTINGS.items() if name != "spark_secret" and "rapids" not in name}
SECRET_FOLDERS = "/etc/gpufleet/secrets /etc/condor/passwords.d /etc/condor/tokens.d"
# Records where the plugins that Ansible has loaded came from.
ORIGINS = """
import json, pathlib, sys
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "aggregate", "origins"

    def v2_playbook_on_stats(self, stats):
        prefix = "ansible_collections.gpufleet.cluster.plugins.action."
        files = [module.__file__ for name, module in list(sys.modules.items()) if name.startswith(prefix)]
        pathlib.Path(__file__).with_suffix(".json").write_text(json.dumps(files))
"""


def export(commit, folder):
    if not shutil.which("git"):
        pytest.skip(f"git is needed to export commit {commit}")
    if subprocess.run(["git", "-C", REPO, "cat-file", "-e", f"{commit}^{{commit}}"], capture_output=True).returncode:
        pytest.skip(f"This checkout lacks commit {commit}: it needs the full git history")
    folder.mkdir()
    run("git", "-C", REPO, "archive", "--output", folder / "export.tar", commit)
    run("tar", "-xf", "export.tar", cwd=folder)
    return folder.resolve()


def play_old(lab, old):
    """Run the `site.yml` of the export `old`, and assert that Ansible took the collection from there."""
    callbacks = old.parent / "callbacks"
    shutil.copytree(REPO / "tests/support/callback_plugins", callbacks)
    (callbacks / "origins.py").write_text(ORIGINS)
    environment = {
        "ANSIBLE_CONFIG": str(old / "ansible.cfg"),
        "ANSIBLE_CALLBACK_PLUGINS": str(callbacks),
        # The editable install puts today's collection on `sys.path`, where Ansible would otherwise look too.
        "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false",
    }
    outcome = play(lab, old / "site.yml", env=environment, timeout=1800)
    assert (callbacks / "origins.json").exists(), outcome.output
    origins = [Path(file).resolve() for file in json.loads((callbacks / "origins.json").read_text())]
    assert origins and all(origin.is_relative_to(old) for origin in origins), origins
    return outcome


def main_pids(lab):
    found = {
        (host, unit): int(lab.run(host, "systemctl", "show", "--value", "-p", "MainPID", unit))
        for host, units in DAEMONS.items()
        for unit in units
    }
    assert all(found.values()), f"A daemon is not running: {found}"
    return found


def read_secrets(lab):
    """A digest of each secret file, and the secret that Spark's clients use. Not every host has every folder."""
    script = f"find {SECRET_FOLDERS} -type f -exec sha256sum {{}} + 2>/dev/null | sort"
    script += "; grep '^spark.authenticate.secret' /etc/gpufleet/spark/spark-defaults.conf"
    return {host: lab.run(host, "sh", "-c", script) for host in DAEMONS}


@pytest.mark.parametrize("stored_format", FORMATS)
def test_todays_code_takes_over_a_cluster(stored_format, make_lab, tmp_path):
    commit, must_restart, may_restart = FORMATS[stored_format]
    old = export(commit, tmp_path / "old")
    archive = miniature.archive(tmp_path / "miniature.jar")
    lab = make_lab(*NODES, image="debian:13", vars={**VARIABLES, "pj2_archive": str(archive)})
    play_old(lab, old).ok()
    pids, secrets = main_pids(lab), read_secrets(lab)
    assert "secrets/spark" in secrets["head"] and "passwords.d/POOL" in secrets["head"]
    assert all("tokens.d/gpufleet" in found for found in secrets.values())

    takeover = play(lab, "site.yml").ok()
    for target in ("spark", "pj2", "htcondor"):
        assert set(WORKERS) <= proved(takeover, target), target
    assert not [item for reports in takeover.reports.values() for report in reports for item in report["pending"]]
    assert read_secrets(lab) == secrets
    new_pids = main_pids(lab)
    restarted = {unit for (host, unit), pid in pids.items() if new_pids[host, unit] != pid}
    assert restarted - may_restart == must_restart

    assert play(lab, "site.yml").ok().changed == 0
    assert (main_pids(lab), read_secrets(lab)) == (new_pids, secrets)
