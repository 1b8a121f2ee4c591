"""However an inventory is written, a run gives what it gives for a clean one."""

import json

import pytest
from gpufleet.lab import Node
from integration.driver.helpers import gpufleet
from integration.inventories.spellings import GROUPS, NOWHERE, Spelling
from standins.pj2.miniature import archive
from support.ansible import play, play_tasks
from support.tools import REPO

ODD_NAMES = ("007", "Nœud_1's $x%")
ODDEST = Spelling("ini", ("n", "y"), ODD_NAMES, "\r\n")
FURTHER = {
    "INI": Spelling("ini"),
    "INI with CRLF": Spelling("ini", newline="\r\n"),
    "false and true": Spelling("ini", ("false", "true")),
    "no and yes": Spelling("ini", ("no", "yes")),
    "Off and ON": Spelling("ini", ("Off", "ON")),
    "0 and 1": Spelling("ini", ("0", "1")),
    "YAML with CRLF": Spelling(newline="\r\n"),
    "YAML with a BOM": Spelling(encoding="utf-8-sig"),
    "quoted YAML": Spelling(words=("False", "True")),
    "numbers for names": Spelling(names=("1.10", "10.0.0.300")),
    "words of Python": Spelling(names=("None", "items")),
    "names that differ in case": Spelling(names=("Node.Example.test", "node.example.test")),
    "paths and patterns": Spelling(names=("../.head", 'a*b\\"c')),
    "long names": Spelling(names=(".".join(["a" * 63] * 3 + ["b" * 61]), "节点" * 20)),
}


@pytest.fixture(scope="module")
def lab(make_lab):
    lab = make_lab(*(Node(name, groups) for name, groups in GROUPS.items()), image="debian:13")
    standin = {"include_tasks": str(REPO / "tests/standins/nvidia_smi/install.yml")}
    play_tasks(lab, [standin], hosts="gpu", vars={"standin_gpus": {"gpus": 2}}).ok()
    return lab


@pytest.fixture(scope="module")
def write(lab, tmp_path_factory):
    given = {
        "pj2_archive": str(archive(tmp_path_factory.mktemp("pj2") / "miniature.jar")),
        "gpufleet_host_root": "/opt/standin/host",
        "gpufleet_mirror": NOWHERE,
        "nvidia_driver_repository": NOWHERE,
    }
    return lambda spelling, **more: spelling.write(tmp_path_factory.mktemp("inventory"), lab, **given | more)


def essence(reports):
    """What a host's reports say, but for measurements."""
    changes = {json.dumps(change, sort_keys=True) for report in reports for change in report["changes"]}
    codes = {item["code"] for report in reports for item in report["problems"] + report["warnings"]}
    facts = [report.get("facts", report) for report in reports]
    versions = {part: version for fact in facts for part, version in fact.get("versions", {}).items()}
    probed = {gpu["uuid"] for fact in facts for gpu in fact.get("gpus", ()) if gpu.get("h2d_gb_s")}
    return {"changes": changes, "codes": codes, "versions": versions, "probed": probed}


def by_ansible(inventory, names):
    run = play(inventory, "site.yml", "--check").ok()
    assert "DEPRECATION" not in run.output
    return [essence(run.reports[name]) for name in names]


def by_gpufleet(inventory, names):
    done = gpufleet("plan", "--json", "-i", inventory)
    assert done.returncode == 4, done.stdout + done.stderr
    return [essence([json.loads(done.stdout)["hosts"][name]]) for name in names]


@pytest.fixture(scope="module")
def clean(write):
    head, node = by_ansible(write(Spelling()), GROUPS)
    assert head["changes"] and node["changes"] and len(node["probed"]) == 2
    return [head, node]


@pytest.mark.parametrize(
    ("run", "spelling"),
    [
        pytest.param(by_gpufleet, ODDEST, id="all at once by_gpufleet"),
        pytest.param(by_ansible, ODDEST, id="all at once by_ansible", marks=pytest.mark.slow),
        *(
            pytest.param(run, spelling, id=f"{name} {run.__name__}", marks=pytest.mark.slow)
            for name, spelling in FURTHER.items()
            for run in (by_ansible, by_gpufleet)
        ),
    ],
)
def test_the_plan_is_the_clean_inventorys(run, spelling, write, clean):
    assert run(write(spelling), spelling.names) == clean


@pytest.mark.parametrize(
    ("first_line", "ansible_says"),
    [
        ("", "byte order mark"),  # The first host's line, which Ansible reads as another host's.
        pytest.param("[gpu]\n", "failed to parse inventory", marks=pytest.mark.slow),
    ],
)
def test_an_ini_file_with_a_byte_order_mark_is_refused(first_line, ansible_says, write):
    inventory = write(Spelling("ini"))
    inventory.write_text(first_line + inventory.read_text(), "utf-8-sig")
    run = play(inventory, "site.yml", "--check")
    assert run.rc != 0 and ansible_says in run.output and set(run.stats) <= {"localhost"}
    done = gpufleet("plan", "-i", inventory)
    assert done.returncode == 2 and "byte order mark" in done.stdout + done.stderr


@pytest.mark.slow
def test_a_host_that_hides_a_group_is_refused(write):
    inventory = write(Spelling(names=("gpu", "node")))
    for playbook in ("site.yml", "playbooks/check.yml"):
        run = play(inventory, playbook, "--check")
        assert run.rc != 0 and run.codes == {"inventory_host_name"} and not run.changed
    assert gpufleet("plan", "-i", inventory).returncode == 2


@pytest.mark.slow
def test_a_byte_order_mark_before_a_comment_does_no_harm(write, clean):
    inventory = write(Spelling("ini"))
    inventory.write_text("# The lab\n" + inventory.read_text(), "utf-8-sig")
    assert by_ansible(inventory, GROUPS) == by_gpufleet(inventory, GROUPS) == clean


@pytest.mark.slow
def test_a_cluster_is_built_from_the_oddest_inventory_as_from_a_clean_one(lab, write):
    """Last, since it changes the lab. Without GPUs, all that it installs comes from Debian and the Python index."""
    settings = {"groups": GROUPS | {"node": GROUPS["node"][:-1]}, "gpufleet_mirror": "", "spark_worker_memory": "1g"}
    done = gpufleet("apply", "--json", "-i", write(ODDEST, **settings))
    assert done.returncode == 0, done.stdout
    passed = {proof["target"]: proof["passed"] for proof in json.loads(done.stdout)["proofs"]}
    assert passed["spark"] == passed["htcondor"] == [ODD_NAMES[1]] and len(passed["pj2"]) == 1

    tidy = write(Spelling(names=ODD_NAMES), **settings)
    assert play(tidy, "site.yml", "--skip-tags", "prove").ok().changed == 0
    schedulers = json.loads(gpufleet("status", "--json", "-i", tidy).stdout)["schedulers"]
    assert [[node["state"] for node in scheduler["nodes"]] for scheduler in schedulers] == [["ready"]] * 3
