"""Holds the stand-in, and the requests that it gets, to Cloudera's own generated client and to recorded replies."""

import json
import re
import warnings
from pathlib import Path

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._cdp_gpu.cluster import Yarn
from ansible_collections.gpufleet.cluster.plugins.module_utils._cdp_gpu.commands import Commands
from standins.cloudera.driving import Direct, converge, hosts_of
from standins.cloudera.manager import BASE, ROUTES, Group

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import cm_client

PLAIN = {"str": str, "bool": bool, "int": int, "float": (int, float)}


def operations():
    """Method and path -> the types of the body and of the reply, and the query's parameters."""
    found = {}
    for source in Path(cm_client.__file__).parent.glob("apis/*_api.py"):
        for text in re.split(r"\n    def (?=\w+_with_http_info)", source.read_text())[1:]:
            path, method, reply = re.search(
                r"call_api\('(.+?)', '(\w+)'.*?response_type='?([^',]+)", text, re.S
            ).groups()
            body = re.search(r":param (\S+) body", text)
            query = set(re.findall(r"query_params(?:\.append\(\(|\[)'(\w+)'", text))
            found[method, path] = (body and body[1], reply, query)
    return found


def check(value, kind):
    if kind in PLAIN:
        assert value is None or isinstance(value, PLAIN[kind]), (value, kind)
    elif kind.startswith("list["):
        assert isinstance(value, list)
        for item in value:
            check(item, kind[5:-1])
    elif (model := getattr(cm_client, kind)).swagger_types:
        fields = {model.attribute_map[name]: field for name, field in model.swagger_types.items()}
        assert set(value) <= set(fields), kind
        for name, item in value.items():
            check(item, fields[name])
    else:
        assert value in [item for name, item in vars(model).items() if name.isupper()], kind


def test_every_request_and_reply_fits_cm_clients_models(manager):
    manager.groups["big"] = Group("NODEMANAGER", "Big Nodes")
    manager.nodemanager("gpu2.example.test").group = "big"
    manager.hosts["gpu1.example.test"].broken = "No."
    converge(manager, hosts_of(manager), restart=True)
    manager.hosts["gpu1.example.test"].broken, manager.licensed = None, True
    converge(manager, hosts_of(manager), restart=True)
    converge(manager, hosts_of(manager, state="absent"), restart=True)
    yarn = Yarn(Direct(manager).connect(), None)
    Commands(yarn, 1).on_roles("stop", [yarn.roles[-1]["name"]])

    assert {(call.method, call.template) for call in manager.calls} == {route[:2] for route in ROUTES}
    known = operations()
    for call in manager.calls:
        body, reply, query = known[call.method, call.template]
        assert set(call.query) <= query, call.template
        check(call.reply, reply)
        if call.body is not None:
            check(call.body, body)


def test_the_check_notices_a_wrong_shape():
    for wrong in ({"nam": "x"}, {"roleState": "RUNNING"}, {"hostRef": {"hostId": 1}}):
        with pytest.raises(AssertionError):
            check(wrong, "ApiRole")


def test_recorded_replies_are_read(samples):
    class Recorded:
        def items(self, resource):
            name = {"clusters": "clusters", "services": "services-full", "hosts": "hosts-full"}
            file = name.get(resource.partition("?")[0].rpartition("/")[2])
            return json.loads((samples / f"cloudera/{file}.json").read_text())["items"] if file else []

    yarn = Yarn(Recorded(), None)
    assert (yarn.path, yarn.sparks) == ("/clusters/cod--qfdcinkqrzw/services/yarn", [])
    assert yarn.host_config_path(*yarn.hosts) == "/hosts/759451867dfde961d6adbeb21d9c13f9/config"


def test_the_stand_in_punishes_the_known_mistakes(manager):
    client, service = Direct(manager).connect(), "/clusters/Prod%20Cluster/services/yarn-a1b2"
    name = next(name for name, role in manager.roles.items() if role.group == BASE)
    client.call("PUT", f"{service}/config", {"items": [{"name": "yarn_service_cgroups", "value": "true"}]})
    assert {role["configStalenessStatus"] for role in client.items(f"{service}/roles")} == {"FRESH"}
    (begun,) = client.call("POST", f"{service}/roleCommands/restart", {"items": [name]})["items"]
    assert "3 hosts do not have" in json.dumps(client.call("GET", f"/commands/{begun['id']}"))
    client.call("POST", f"{service}/commands/deployClientConfig", {"items": [name]})
    manager.compute = True
    assert manager.ever_unable_to_start and len(manager.deactivated) == 4 and client.items("/clusters") == []
