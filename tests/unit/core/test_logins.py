"""The logins in the inventory's URLs."""

import random
from urllib.parse import unquote, urlsplit

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import logins


def through(url, name="jdk_archive"):
    """The setting, and what a module gets for it."""
    setting = logins.hide(name, url)[0]
    return setting, logins.reveal(setting, {name: url}.get)[0]


@pytest.mark.parametrize("password", ["plain", "sl/ash", "a@t", "ha#sh", "que?ry", "sp ace", "co:lon", "/", "ü"])
def test_a_password_as_people_type_it_reaches_the_server_and_no_setting(password):
    setting, real = through(f"https://ann:{password}@files.example.org:8443/jdk.tgz")
    assert setting == "https://hidden-0-of-jdk_archive-@files.example.org:8443/jdk.tgz"
    assert (unquote(urlsplit(real).password), urlsplit(real).hostname) == (password, "files.example.org")


@pytest.mark.parametrize(
    "url",
    [
        "https://files.example.org/jdk.tgz",
        "https://files.example.org/jdk@21/jdk.tgz",
        "https://ann:en%2Fcoded@files.example.org/jdk.tgz?signature=a%2Fb&x=1",
        "https://token@files.example.org/jdk.tgz",
        "file:///home/ann@corp/jdk.tgz",
        "files/jdk@21.tgz",
    ],
)
def test_a_well_formed_location_arrives_as_it_is(url):
    setting, real = through(url)
    assert real == url and not any(word in setting for word in ("coded", "signature", "token"))


def test_a_proxy_needs_no_scheme():
    assert through("ann:pw@proxy:3128", "gpufleet_proxy")[1] == "http://ann:pw@proxy:3128"


def test_any_password_is_either_understood_or_refused_without_being_shown():
    chance = random.Random(15)
    for _ in range(2000):
        password = "".join(chance.choices(["Xq", "7", "/", "@", "#", "?", ":", "."], k=chance.randint(1, 5)))
        try:
            setting, real = through(f"https://ann:{password}@files.example.org/jdk.tgz")
        except Refusal as refusal:
            assert refusal.problems[0].code == "inventory_url" and "Xq" not in str(refusal)
        else:
            assert "Xq" not in setting and unquote(urlsplit(real).password) == password


def test_a_login_within_a_text_is_filled_in_and_masked():
    catalogue = {"cuda": [{"url": "https://a:one@x/1.run"}, {"url": "https://b:two@x/2.run"}]}
    second = logins.hide("gpufleet_catalogue", catalogue)[0]["cuda"][1]["url"]
    arguments, masked = logins.reveal([f"deb {second} main"], {"gpufleet_catalogue": catalogue}.get)
    assert arguments == ["deb https://b:two@x/2.run main"] and "b:two@" in masked
