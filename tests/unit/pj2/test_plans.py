import json

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2.compilers import architecture
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._pj2 import plan as pj2
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._pj2_launcher import plan as pj2_launcher

URL = "https://downloads.example.org/pj2.jar"
OLD, NEW = (f"sha256:{digit * 64}" for digit in "12")


def build(checksum=OLD, **fields):
    release = {"archive": checksum, "patches": []}
    usual = {"version": "20180620", "origin": URL, "intact": True, "tools": {"jdk": "/jdk", "gpu": None}}
    return {**usual, "home": f"/builds/{checksum[-1]}", "release": release, **fields}


def survey(number, builds=(), busy=False, in_run=True, checksums=None, name=None, **inputs):
    unset = dict.fromkeys(["pj2_version", "pj2_archive", "pj2_archive_checksum", "file_checksum"])
    found = {"builds": list(builds), "in_use": next(iter(builds), None), "checksums": checksums or {}}
    return {
        "address": f"10.0.0.{number}",
        "in_run": in_run,
        "leaving": [],
        "os": {"family": "debian", "arch": "x86_64"},
        "accounts": {"pj2": {}},
        "commands": {"patch": "patch", "gcc": "gcc", "g++": "g++"},
        "firewall": {"nft": "nft", "members": {"pj2": {"head": "10.0.0.1", "far": "10.0.0.9"}} if builds else {}},
        "pj2": {**found, **dict.fromkeys(["version", "archive", "cluster", "cuda"]), "python": "python3"},
        "pj2_tracker": {"busy": busy, "ports": []},
        "pj2_launcher": {"installed": False, "chosen_name": name},
        "pj2_inputs": {**unset, "pj2_patches": [], **inputs},
    }


def context(head, node, **settings):
    defaults = {name: option.get("default") for name, option in layout.options(["pj2"]).items()}
    settings = {**defaults, "jdk_home": "/jdk", "pj2_tracker_host": "head", "pj2_hosts": ["node", "far"], **settings}
    return Context("node", node, settings, frozenset(["pj2"]), {"head": head, "node": node})


def alike(builds=(), settings=None, **fields):
    return context(survey(1, builds, **fields), survey(2, builds, **fields), **(settings or {}))


def linked(context):
    return pj2.service(context, {})["links"][0]["target"]


def code(function, *arguments):
    with pytest.raises(Refusal) as caught:
        function(*arguments)
    return caught.value.problems[0].code


def test_one_variable_chooses_the_publishers_release():
    for version, expected in {None: "20190611", "20170130": "20170130"}.items():
        wanted = pj2.plan(alike(pj2_version=version)).values["build"]
        assert wanted["download"]["urls"][0].endswith(f"/pj2src_{expected}.jar") and wanted["checksum"] is None


def test_a_new_node_gets_the_clusters_release_and_its_recorded_checksum():
    wanted = pj2.plan(context(survey(1, [build()], in_run=False), survey(2))).values["build"]
    assert (wanted["origin"], wanted["checksum"]) == (URL, OLD)
    signed = f"{URL}?token=secret"
    head = survey(1, checksums={URL: OLD}, pj2_archive=signed)
    assert pj2.plan(context(head, survey(2, pj2_archive=signed))).values["build"]["checksum"] == OLD


def test_only_a_changed_input_or_a_damaged_build_rebuilds():
    assert not pj2.plan(alike([build()])).changes
    assert not pj2.plan(alike([build(tools=None)], {"jdk_home": "/other"})).changes
    assert pj2.plan(alike([build()], {"jdk_home": "/other"})).changes
    assert pj2.plan(alike([build()], pj2_patches=["abc"])).changes
    assert pj2.plan(alike([build()], pj2_archive_checksum=NEW)).changes
    assert pj2.plan(alike([build(intact=False)])).changes


def test_all_hosts_switch_release_or_none():
    both, asked = [build(), build(NEW)], {"pj2_archive_checksum": NEW}
    assert linked(alike(both, **asked)) == "/builds/2"
    assert linked(alike(both, busy=True, **asked)) == "/builds/1"
    assert linked(alike(both, {"gpufleet_restart": True}, busy=True, **asked)) == "/builds/2"
    lagging = context(survey(1, both[:1], **asked), survey(2, both, **asked))
    assert linked(lagging) == "/builds/1" and "not built on head" in pj2.plan(lagging).pending[0].reason
    limited = context(survey(1, both[:1], in_run=False, **asked), survey(2, both, **asked))
    assert code(pj2.plan, limited) == "hosts_outside_run"
    assert code(pj2.plan, context(survey(1), survey(2, **asked))) == "inventory_pj2_release"


@pytest.mark.parametrize(
    ("settings", "inputs", "expected"),
    [
        ({}, {"pj2_version": "latest"}, "inventory_pj2_version"),
        ({}, {"pj2_archive": "/a.jar", "file_checksum": OLD, "pj2_archive_checksum": NEW}, "checksum_mismatch"),
        ({"pj2_tracker_web_port": 80}, {}, "inventory_value"),
        ({"pj2_allowed_networks": ["10.0.0.0/8 accept;"]}, {}, "inventory_value"),
    ],
)
def test_bad_settings_are_refused(settings, inputs, expected):
    assert code(pj2.plan, alike(settings=settings, **inputs)) == expected


def test_a_new_node_and_the_hosts_outside_the_run_learn_of_each_other():
    joining = context(survey(1, [build()], in_run=False), survey(2), pj2_allowed_networks=["10.9.0.0/24"])
    news = pj2.plan(joining).values
    assert (news["joining"], news["to_tell"]) == ({"node": "10.0.0.2"}, ["far", "head"])
    cluster_file, rules = (item["content"] for item in pj2.service(joining, {})["files"][:2])
    assert json.loads(cluster_file)["tracker"]["url"] == "http://10.0.0.1:8080"
    assert all(f"saddr {source} accept" in rules for source in ("10.0.0.1", "10.0.0.9", "10.9.0.0/24"))


def test_names_are_valid_and_unique():
    names = [pj2_launcher.node_name(host, None) for host in ("a_b", "a b", "a:b", "any")]
    assert names[0] == "a_b" and len(set(names)) == 4 and not set(" :") & set("".join(names)) and "any" not in names
    assert code(pj2_launcher.plan, alike(name="worker")) == "inventory_pj2_name"


@pytest.mark.parametrize(("capability", "expected"), [("8.6", "86"), ("8.9", "86"), ("12.0", "100"), (None, "75")])
def test_kernels_get_the_newest_ptx_that_the_gpu_runs(capability, expected):
    said = "Allowed values: 'compute_100','compute_100a','compute_75','compute_86','sm_120'"
    assert architecture(said, capability) == f"compute_{expected}"
