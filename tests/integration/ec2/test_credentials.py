"""Each way in which an account cannot be reached has its own line."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.aws import Account, explained

SSO = """
[profile work]
sso_session = work
sso_account_id = 123456789012
sso_role_name = admin
[sso-session work]
sso_start_url = {url}
sso_region = us-east-1
"""


def cause(cluster="lab", profile=None):
    with pytest.raises(Refusal) as caught, explained():
        Account(cluster, None, profile).instances()
    assert "\n" not in str(caught.value)
    return caught.value.problems[0].cause


@pytest.mark.parametrize("name", ["", None, " ", "*", "lab?", "a/../b", "x" * 33])
def test_a_name_that_could_match_another_cluster_is_refused(cloud, name):
    assert cause(name).startswith("The cluster's name")
    assert not cloud.front.calls


@pytest.mark.parametrize(("code", "words"), [("RequestExpired", "have expired"), ("AuthFailure", "rejects")])
def test_bad_credentials(cloud, code, words):
    cloud.front.inject("*", code)
    assert words in cause()


def test_no_region(cloud, monkeypatch):
    monkeypatch.delenv("AWS_REGION")
    assert cause() == "No AWS region is set."


def test_an_unknown_profile_and_an_sso_profile_without_a_login(cloud, monkeypatch):
    assert "(work) could not be found" in cause(profile="work")
    (cloud.folder / "config").write_text(SSO.format(url=cloud.front.url))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(cloud.folder / "config"))
    assert "SSO" in cause(profile="work")


def test_calls_go_through_the_proxy(cloud, monkeypatch):
    """The front is both here, so only the form of the request tells that it came to a proxy."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", cloud.front.url)
    assert Account("lab", None, None).instances() == []
    assert [call.proxied for call in cloud.front.calls] == [True]
