"""Slips in an inventory that must not pass in silence. The one host is this machine, and nothing is changed."""

import json
import sys

import pytest
from integration.driver.helpers import gpufleet
from support.ansible import play

HERE = f"ansible_connection=local\nansible_become=false\nansible_python_interpreter={sys.executable}\n"
SPARK = "[spark_master]\nhead\n[spark_worker]\nhead\n"


@pytest.fixture
def inventory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def write(groups, variables="", **files):
        folder = tmp_path / "fleet"
        for name, text in {"hosts.ini": f"{groups}[all:vars]\n{HERE}{variables}\n", **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return write


def problems(done):
    found = json.loads(done.stdout)
    return [*found["problems"], *(item for host in found.get("hosts", {}).values() for item in host["problems"])]


@pytest.mark.parametrize(
    ("head", "workers"),
    [
        ("spark_master", "spark_worker"),
        ("pj2_tracker", "pj2_launcher"),
        ("htcondor_manager", "htcondor_execute"),
        ("yarn_resourcemanager", "yarn_nodemanager"),
        ("cdp_edge", "cdp_nodemanager"),
    ],
)
def test_a_scheduler_without_workers_is_refused_and_the_stray_hosts_are_named(inventory, head, workers):
    run = play(inventory(f"[{head}]\nhead\n[slaves]\nnode1\nnode2\n"), "site.yml", "--check")
    assert run.codes == {"inventory_no_workers"} and workers in run.output
    (report,) = run.reports["localhost"]
    assert "node1, node2" in report["warnings"][0]["cause"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("spark_local_dirs=/data # the fast disk", "spark_local_dirs seems to end in a comment"),
        ("gpufleet_download_dir=/var/tmp ;scratch", "gpufleet_download_dir seems to end in a comment"),
        ("spark_local_dirs=data", "relative path"),
        ("spark_worker_cores=0", "spark_worker_cores is 0"),
        ("spark_master_web_port=80800", "port from 1 to 65535"),
        ("spark_users=[{'name': 'dave', 'state': 'absent'}]", "spark_users has a mapping"),
    ],
)
def test_a_value_that_would_be_misread_is_refused(inventory, line, words):
    run = play(inventory(SPARK, line), "site.yml", "--check")
    assert run.codes == {"inventory_value"} and words in run.output


@pytest.mark.parametrize(
    ("arguments", "files", "words"),
    [
        (["-e", "spark_verison=3.5.5"], {}, "Did you mean spark_version?"),
        ([], {"group_vars/spark_workers.yml": "spark_worker_cores: 2"}, "Did you mean spark_worker?"),
    ],
)
def test_a_misspelling_stops_the_command_and_warns_plain_ansible(inventory, arguments, files, words):
    folder = inventory(SPARK, "spark_version='4.0.4'", **files)
    done = gpufleet("plan", "--json", "-i", folder, *arguments)
    assert done.returncode == 2 and words in problems(done)[0]["remedy"]
    run = play(folder, "site.yml", "--check", "--tags=nothing", *arguments).ok()
    assert [words in item["remedy"] for item in run.reports["localhost"][0]["warnings"]] == [True]


def test_files_that_the_settings_name_are_not_read_as_inventories(inventory):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: ann}\nspec: {containers: [{name: main}]}\n"
    files = {"pj2src.jar": "PK\3\4 [", "fix.patch": "--- a\n+++ b\n", "files/ca": "[", "workspaces/ann/pods.yml": pod}
    folder = inventory("[gpu]\nhead\n", **files)
    done = gpufleet("status", "--json", "-i", folder, cwd=folder.parent)
    assert done.returncode == 0 and set(json.loads(done.stdout)["hosts"]) == {"localhost", "head"}, done.stdout
    assert play(folder, "playbooks/check.yml", "--list-hosts").output.split()[-3:] == ["hosts", "(1):", "head"]


def test_the_part_of_a_limit_that_matches_no_host_is_named(inventory):
    done = gpufleet("status", "--json", "-i", inventory("[gpu]\nhead\n"), "--limit=head,nod3")
    assert ["nod3" in item["cause"] for item in json.loads(done.stdout)["warnings"]] == [True]
