"""The client over real sockets: TLS, redirects, logins and base paths."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._cdp_gpu.client import Client, api_root, opened
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from standins.cloudera.driving import converge, hosts_of
from standins.cloudera.server import PASSWORD, USER, certificate, serve


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls"))


def run(manager, url, ca=None, password=PASSWORD):
    return converge(Client(url, USER, password, ca and str(ca)), hosts_of(manager), restart=True)


def test_it_converges_over_tls_in_one_session(manager, pem):
    with serve(manager, pem=pem) as server:
        done = run(manager, server.url, pem)
    assert (done.problems, done.warnings - {"cgroups_unchecked"}, server.sessions) == (set(), set(), 1)
    assert manager.offered()["gpu2.example.test"] == 4
    assert server.seen[-1][0].startswith("/api/v45/")


def test_an_unknown_authority_gets_no_request(manager, pem):
    with serve(manager, pem=pem) as server:
        assert (run(manager, server.url).problems, server.seen) == ({"cm_untrusted"}, [])


def test_a_certificate_for_another_name_gets_no_request(manager, tmp_path):
    other = certificate(tmp_path, "127.0.0.2")
    with serve(manager, pem=other) as server:
        assert (run(manager, server.url, other).problems, server.seen) == ({"cm_untrusted"}, [])


def test_the_plain_port_leads_to_the_tls_port_before_the_password_is_sent(manager, pem):
    with serve(manager, pem=pem) as secure, serve(manager, redirect=secure.url) as plain:
        assert not run(manager, plain.url, pem).problems
    assert [headers.get("Authorization") for _, headers in plain.seen] == [None]


def test_a_redirect_to_another_host_is_not_followed(manager, pem):
    with serve(manager, "127.0.0.2", pem) as other, serve(manager, redirect=other.url) as first:
        assert (run(manager, first.url, pem).problems, other.seen) == ({"cm_redirect"}, [])


def test_plain_http_is_warned_of(manager):
    with serve(manager) as server:
        assert "cm_plain_http" in run(manager, server.url).warnings


def test_a_wrong_password_is_tried_once_and_not_shown(manager):
    with serve(manager) as server:
        done = run(manager, server.url, password="hunter2")
    assert done.problems == {"cm_login"} and "hunter2" not in done.message
    assert sum("Authorization" in headers for _, headers in server.seen) == 1


@pytest.mark.parametrize(("suffix", "version"), [("", "v41"), ("/cm-api/v51/", "v51")])
def test_knox_which_tells_no_version(manager, suffix, version):
    manager.version = ""
    with serve(manager, base="/hub/cdp-proxy-api/cm-api") as server:
        assert not run(manager, f"{server.url}/hub/cdp-proxy-api{suffix}").problems
    assert f"/cm-api/{version}/" in server.seen[-1][0]


def test_another_program_at_that_address_is_named_as_such(manager):
    with serve(manager, base="/other") as server:
        assert run(manager, server.url).problems == {"cm_foreign"}


@pytest.mark.parametrize(
    "typed",
    ["https://cm:7183", " https://cm:7183/ \n", "cm:7183", "https://cm:7183/api/", "https://cm:7183/cmf/home?x=1#y"],
)
def test_addresses_as_people_copy_them(typed):
    assert api_root(typed) == ("https://cm:7183/api", None)


@pytest.mark.parametrize("typed", ["", "ftp://cm", "https://admin:hunter2@cm", "https://cm:port", "https://c m"])
def test_bad_addresses_are_refused_without_being_repeated(typed):
    with pytest.raises(Refusal, match="not a plain web address") as refusal:
        api_root(typed)
    assert "hunter2" not in str(refusal.value)


def test_a_ca_bundle_that_is_no_pem_is_refused():
    with pytest.raises(Refusal, match="no certificate"), opened({"ca_cert": "/etc/ca.jks"}):
        pass
