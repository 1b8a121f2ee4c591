from dataclasses import replace

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._htcondor.collect import MEMBER
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._htcondor import accounts, configuration, package
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._htcondor.pool import Pool

DEBIAN = {"id": "debian", "major": 13, "family": "debian", "codename": "trixie", "name": "Debian 13"}
JAMMY = {"id": "ubuntu", "major": 22, "family": "debian", "codename": "jammy", "name": "Ubuntu 22.04"}
ROCKY = {"id": "rocky", "major": 9, "family": "el", "codename": None, "name": "Rocky 9"}


def survey(version=None, system=DEBIAN, uids=(), **users):
    known = {"ann": None, "bob": None, **{name: {"uid": uid, "home": "/h"} for name, uid in users.items()}}
    found = {"version": version, "uids": [*uids, *users.values()]}
    return {"os": system, "address": "10.0.0.1", "accounts": known, "htcondor": found}


def pool(node, head, **given):
    settings = {name: option.get("default") for name, option in layout.options(["htcondor"]).items()}
    settings |= {"htcondor_manager_host": "head", "htcondor_submit_hosts": ["head"], "htcondor_execute_hosts": ["node"]}
    settings |= {f"htcondor_{name}": value for name, value in given.items()}
    return Pool(Context("node", node, settings, frozenset(["htcondor"]), {"node": node, "head": head}))


@pytest.mark.parametrize(
    ("here", "peer", "typed", "wanted"),
    [
        (None, None, None, None),
        (None, "23.9.6", None, "23.9.6"),
        ("24.0.1", "23.9.6", None, "24.0.1"),
        (None, "25.0.3", 25.0, "25.0.3"),
        ("24.10.2", None, "24.1", "24.1"),
    ],
)
def test_versions_follow_the_inventory_then_the_host_then_its_peers(here, peer, typed, wanted):
    assert package.wanted_version(pool(survey(here), survey(peer), version=typed)) == wanted


def test_a_number_that_may_have_lost_a_digit_is_refused():
    with pytest.raises(Refusal, match="in quotes"):
        package.wanted_version(pool(survey(), survey(), version=24.10))


@pytest.mark.parametrize(
    ("system", "version", "name", "line"),
    [
        (JAMMY, None, "condor", "/repo/ubuntu/25.0 jammy main"),
        (ROCKY, "24.7.3", "condor-24.7.3*", "/repo/24.x/el9/$basearch/release"),
    ],
)
def test_the_vendor_supplies_what_the_distribution_lacks(system, version, name, line):
    planned = package.installation(pool(survey(system=system), survey(system=system), version=version))
    assert planned["names"] == [name] and line in planned["sources"]["files"][0]["content"]


def test_new_accounts_get_the_pools_uid_or_one_free_everywhere():
    planned = pool(survey(uids=[20000]), survey(uids=[20001], ann=1500), users=["ann", " bob "])
    assert [(item["name"], item["uid"]) for item in accounts.missing_here(planned)[0]] == [
        ("ann", 1500),
        ("bob", 20002),
    ]


@pytest.mark.parametrize(
    ("node", "given", "said"),
    [
        (survey(uids=[1500]), {"users": ["ann"]}, "belongs to another account"),
        (survey(ann=7), {"users": ["ann"], "shared_filesystem": True}, "UID 7 on this host"),
        (survey(), {"users": ["../etc"]}, "not the name"),
        (survey(), {"users": [{"name": "ann", "uid": "x"}]}, "uid of ann"),
    ],
)
def test_accounts_that_cannot_match_are_refused(node, given, said):
    with pytest.raises(Refusal, match=said):
        accounts.missing_here(pool(node, survey(ann=1500), **given))


def test_a_users_text_stays_one_value():
    files = configuration.configuration(pool(survey(), survey(), queue='a"$(B)'), {"execute": "t"})["files"]
    assert 'MTYPE = "a\\"$(DOLLAR)(B)"' in files[1]["content"]
    with pytest.raises(Refusal, match="one line"):
        configuration.configuration(pool(survey(), survey(), settings={"A": "1\nALLOW_WRITE = *"}), {"execute": "t"})


def test_a_reader_outside_the_run_stays_and_one_that_leaves_goes():
    known = {"node": "10.0.0.2", "far away": "10.0.0.3"}
    head, node = survey() | {"leaving": []}, survey() | {"address": "10.0.0.2", "leaving": ["htcondor"]}
    head["htcondor"]["members"] = known
    context = replace(pool(node, head).context, host="head", survey=head)
    text = configuration.configuration(Pool(context), {"manager": "t"})["files"][1]["content"]
    assert MEMBER.findall(text) == [("far%20away", "10.0.0.2"), ("head", "10.0.0.0")]


def test_an_unknown_key_of_a_user_is_refused():
    with pytest.raises(Refusal, match="dave has the unknown key state"):
        accounts.listed({"htcondor_users": [{"name": "dave", "state": "absent"}]})


def test_a_source_with_a_login_is_for_root_alone():
    repository = "https://hidden-0-of-htcondor_repository-@mirror.example.org/repo"
    (source,) = package.sources(pool(survey(system=JAMMY), survey(system=JAMMY), repository=repository))["files"]
    assert source["mode"] == "0600" and repository in source["secret_content"]
