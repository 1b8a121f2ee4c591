"""Settings as people type them."""

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.boot import Boot
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.cluster import Instance
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.images import canonical
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.machines import quota_of
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.network import read_cidrs
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.nodes import read_nodes
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.profile import read_buckets

ITEM = {"name": "worker", "instance_type": "g5.xlarge"}


def settings(**given):
    named = {f"ec2_cluster_{name}": value for name, value in given.items()}
    return ArgumentSpecValidator(layout.options(["ec2_cluster"])).validate(named).validated_parameters


def read(*items):
    return read_nodes(settings(nodes=list(items)), layout.targets(["spark"]))


def test_an_item_typed_loosely_means_the_same():
    loose = {"name": " worker", "instance_type": "G5.xlarge ", "count": "2", "groups": "spark_worker, gpu"}
    assert read(loose) == read({**ITEM, "count": 2, "groups": ["spark_worker", "gpu"]})


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"count": -1}, "count -1"),
        ({"count": 5000}, "at most 1000"),
        ({"name": "a*"}, "'a\\*'"),
        ({"instance_type": "g5.*"}, "a family and a size"),
        ({"groups": ["spark-workers"]}, "Write spark_worker"),
        ({"tags": {"gpufleet:cluster": "other"}}, "reserved"),
        ({"tags": {"release": 1.10}}, "in quotes"),
        ({"user": "-oProxyCommand=x"}, "login name"),
        ({"volumes_gb": [0]}, "0 GB"),
    ],
)
def test_a_bad_item_is_refused(changed, words):
    with pytest.raises(Refusal, match=words):
        read({**ITEM, **changed})


def test_two_items_cannot_share_a_name():
    with pytest.raises(Refusal, match="2 items"):
        read(ITEM, ITEM)


@pytest.mark.parametrize(
    ("given", "words"), [([], "is empty"), (["office"], "'office'"), (["192.0.2.7/8"], "192.0.0.0/8 for its whole")]
)
def test_ssh_has_no_open_default_and_no_guessed_network(given, words):
    with pytest.raises(Refusal, match=words):
        read_cidrs(given)


@pytest.mark.parametrize("name", ["*", "data*", "data/train", ""])
def test_a_bucket_is_one_whole_bucket(name):
    with pytest.raises(Refusal, match="bucket"):
        read_buckets([name])


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Ubuntu 24.04", "ubuntu-24.04"),
        ("ubuntu", "ubuntu-24.04"),
        ("jammy", "ubuntu-22.04"),
        ("al2023", "amazon-linux-2023"),
        ("amazon-linux-2023", "amazon-linux-2023"),
        ("debian13", "debian-13"),
        ("Deep Learning Base", "deep-learning-base"),
    ],
)
def test_spellings_of_an_image(typed, name):
    assert canonical(typed) == name


def test_each_type_counts_towards_its_own_quota():
    types = ("gr6.4xlarge", "p6-b200.48xlarge", "t3.micro", "im4gn.large", "inf2.xlarge", "trn1.2xlarge")
    codes = [getattr(quota_of(name, spot=False), "code", None) for name in types]
    assert codes == ["L-DB2E81BA", "L-417A185B", "L-1216C47A", "L-1216C47A", None, None]


def test_a_private_key_is_refused_without_being_shown():
    with pytest.raises(Refusal) as caught:
        Boot.read(settings(admin_keys=["-----BEGIN OPENSSH PRIVATE KEY-----\nsecret"]))
    assert "secret" not in str(caught.value)


def test_tags_cannot_write_ssh_config():
    tags = {"gpufleet:node": "-x\n ProxyCommand y", "gpufleet:user": "a\n ProxyCommand y"}
    instance = Instance({"InstanceId": "i-1", "Tags": [{"Key": key, "Value": value} for key, value in tags.items()]})
    assert (instance.name, instance.user) == ("xProxyCommandy-i-1", None)
