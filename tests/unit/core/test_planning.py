import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import firewall as _firewall
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import firewall, layout, network, targets
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.store import Record, Store

SPARK = layout.targets(["spark"])


def interfaces(**addresses):
    return [{"name": name, "address": address} for name, address in addresses.items()]


@pytest.mark.parametrize(
    ("found", "ssh_host", "chosen"),
    [
        (interfaces(eth0="203.0.113.5", docker0="172.17.0.1", eth1="10.1.0.5"), "node", "10.1.0.5"),
        (interfaces(eth0="10.0.2.15", eth1="192.168.56.5"), "192.168.56.5", "192.168.56.5"),
        (interfaces(eth0="172.31.0.9"), "203.0.113.5", "172.31.0.9"),
        (interfaces(lo="127.0.0.1", eth0="203.0.113.5", virbr0="192.168.122.1"), "203.0.113.5", None),
    ],
)
def test_daemons_get_a_private_address_or_none(found, ssh_host, chosen):
    assert network.choose_address(found, None, ssh_host) == chosen


def test_a_name_is_no_address():
    with pytest.raises(Refusal, match="not an IPv4 address"):
        network.choose_address([], "node1", "node1")


def test_a_host_that_was_not_surveyed_keeps_its_place_in_the_firewall():
    odd = "node 1\n}"
    before = _firewall.members_in(_firewall.render("t", ["80"], {odd: "10.0.0.1", "moved": "10.0.0.2"}))
    peers = {"moved": {"address": "10.0.0.9"}, "new": {"address": "10.0.0.3"}}
    context = Context("new", {"firewall": {"members": {"spark": before}}}, {}, frozenset(), peers)
    members = firewall.members(context, "spark", ["moved", "new", "unreachable"])
    assert members == {odd: "10.0.0.1", "moved": "10.0.0.9", "new": "10.0.0.3"}


def test_a_limited_run_surveys_the_master_and_a_few_peers():
    groups = {"spark_master": ["head"], "spark_worker": [f"w{number}" for number in range(50)]}
    assert targets.peers_outside(SPARK, groups, ["w0"]) == ["head", "w1", "w2", "w3"]
    assert targets.peers_outside(SPARK, groups, ["unrelated"]) == []


def test_a_survey_serves_only_the_questions_that_it_answered():
    record = Record(needs={"accounts": {"names": ["a", "b"]}, "cuda": {"prefix": "/x"}}, may_reuse=["cuda"])
    assert record.serves(["cuda"], {"accounts": {"names": ["b"]}, "cuda": {"prefix": "/x"}})
    assert not record.serves(["cuda"], {"accounts": {"names": ["c"]}})
    assert not record.serves(["cuda"], {"cuda": {"prefix": "/y"}})
    assert not record.serves(["jdk"], {})


def test_any_host_name_can_be_stored(tmp_path):
    names = ["a/b", "../up", "nœud.example.org", "10.0.0.1:22"]
    for name in names:
        Store(tmp_path).save(name, Record(survey={"name": name}))
    assert dict(Store(tmp_path)) == {name: {"name": name} for name in names}


def test_ports_that_overlap_become_one_range():
    rules = _firewall.render("t", ["4040-4056", "8080", "4050-4066", "8080", "4044", "15002-15002"], {})
    assert sorted(_firewall.ports_in(rules)) == ["15002", "4040-4066", "8080"]
