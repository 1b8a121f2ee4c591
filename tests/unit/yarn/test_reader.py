"""The ResourceManager's reader. tests/integration/yarn runs it against a real one."""

import json

import pytest
from ansible_collections.gpufleet.cluster.plugins.filter.yarn_expected import yarn_expected
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.scheduler import match
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu import scheduler as yarn
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu.site import Site
from standins.cloudera.manager import Manager
from standins.cloudera.server import serve
from standins.file_server import serve as serve_files


@pytest.mark.parametrize(
    ("properties", "urls"),
    [
        ({"hostname": "rm"}, ["http://rm:8088"]),
        ({"hostname": "rm", "webapp.address": "0.0.0.0:9"}, ["http://rm:9"]),
        ({"hostname": "rm", "webapp.address": "${yarn.resourcemanager.hostname}:9"}, ["http://rm:9"]),
        (
            {"ha.enabled": "true", "ha.rm-ids": "a, b", "hostname.a": "a", "webapp.https.address.b": "b:9", "tls": 1},
            ["https://a:8090", "https://b:9"],
        ),
    ],
)
def test_addresses_come_from_the_site_file(properties, urls):
    site = Site("yarn-site.xml", None)
    for name, value in properties.items():
        site.put(*(("yarn.http.policy", "HTTPS_ONLY") if name == "tls" else (f"yarn.resourcemanager.{name}", value)))
    assert yarn.addresses(site) == urls


def amounts(**values):
    listed = [{"name": name.replace("gpu", yarn.GPU), "value": value} for name, value in values.items()]
    return {"resourceInformations": {"resourceInformation": listed}}


def test_a_release_without_totals_has_them_added_up():
    entry = {
        "state": "RUNNING",
        "usedResource": amounts(vcores=1, gpu=1),
        "availableResource": amounts(vcores=7, gpu=3),
    }
    assert yarn.as_node(entry, "n") == ("n", "ready", 8, 1, 4, 1)


def test_the_living_entry_of_a_restarted_node_wins():
    listed = [{"nodeHostName": "n", "state": state} for state in ("RUNNING", "LOST")]
    with serve_files({"nodes?user.name=u": json.dumps({"nodes": {"node": listed}}).encode()}) as server:
        assert yarn.ResourceManagers([server.url], "u").nodes() == listed[:1]


def test_a_standby_is_passed_over_or_followed_and_a_wrong_count_is_named():
    with (
        serve(Manager({"n.example.test": 0})) as active,
        serve(None, redirect=active.url) as standby,
        serve_files({"nodes?user.name=u": b"Can not find any active RM."}) as lost,
    ):
        for urls in ([lost.url, active.url], [standby.url]):
            with pytest.raises(Refusal, match="n offers 0 GPUs to yarn, not 2"):
                yarn.await_gpus(yarn.ResourceManagers(urls, "u"), {"n": 2}, {}, 0)
        with pytest.raises(Refusal, match="not the answer of an active ResourceManager"):
            yarn.ResourceManagers([lost.url], "u").nodes()


def test_a_short_name_matches_only_if_it_is_unambiguous():
    assert match(["n1"], ["n1.a", "n10.a"]) == "n1.a"
    assert match(["n1"], ["n1.a", "n1.b"]) is None


def test_nodes_that_cannot_show_gpus_yet_are_not_expected_to():
    nodes = [{"name": name, "aliases": [], "drained": name == "drained"} for name in ("ok", "drained", "stale", "cpu")]
    results = [{"gpus": gpus, "stale": stale} for gpus, stale in ((2, []), (2, []), (2, ["nodemanager"]), (0, []))]
    assert yarn_expected(nodes, results)["gpus"] == {"ok": 2}
    assert yarn_expected(nodes, [*results[:3], {"gpus": 0, "stale": ["resourcemanager"]}])["gpus"] == {}
