"""Versions as people type them."""

import pytest
import yaml
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver import Refusal, resolve
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.spelling import SETTINGS, numbers, read_pin
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("part", "spellings", "version"),
    [
        ("driver", ["580", "R580", "r580", "'580'", "580.x", "580.0", "' 580 '"], "580.178.04"),
        ("driver", ["580.95.05", "580.95.5", "580.95", "v580.95.05", """'"580.95.05"'"""], "580.95.05"),
        ("driver", ["550.90", "'550.90'", "550.90.7"], "550.90.07"),
        ("driver", ["570.144"], "570.144"),
        ("cuda", ["12.4", "'12.4'", "12.4.1", "12.4.*", "v12.4"], "12.4.1"),
        ("cuda", ["12.0", "'12.0'"], "12.0.1"),
        ("cuda", ["12"], "12.9.1"),
        ("jdk", ["8", "1.8", "1.8.0", "'8'"], "8"),
        ("jdk", ["17", "17.0", "''", "~"], "17"),
        ("spark", ["4", "4.0", "4.0.x", "4.0.4"], "4.0.4"),
        ("rapids", ["25.10", "25.10.0", "'25.10'"], "25.10.0"),
        ("rapids", ["26.02", "26.2.2", "26.02.2"], "26.02.2"),
    ],
)
def test_spellings_of_one_version_agree(part, spellings, version):
    answers = {
        text: resolve(**{"spark": 3 if part == "jdk" else None, part: yaml.safe_load(text)}) for text in spellings
    }
    assert {text: answer.parts[part] for text, answer in answers.items()} == dict.fromkeys(spellings, version)


def test_a_number_that_could_be_two_known_versions_is_refused():
    release = {"version": "12.10.0", "url": "https://example.org/cuda.run", "checksum": "sha256:" + "0" * 64}
    with pytest.raises(Refusal, match=r"12\.1 or 12\.10.*quotes"):
        resolve(cuda=yaml.safe_load("12.10"), catalogue={"cuda": [release]})


def test_a_number_that_could_be_two_unknown_versions_is_refused():
    with pytest.raises(Refusal, match=r"550\.12 or 550\.120.*quotes"):
        resolve(driver=yaml.safe_load("550.120"))


@pytest.mark.parametrize(
    "value",
    ["latest", "12,4", "12..4", "1.2.3.4", "-1", "\u0661\u0662", "12\n4", True, [12], float("nan"), "9" * 10**6],
    ids=lambda value: ascii(value)[:12],
)
def test_what_is_no_version_is_refused_by_the_name_of_its_setting(value):
    with pytest.raises(Refusal, match="cuda_version") as caught:
        resolve(cuda=value)
    assert caught.value.problems[0].code == "inventory_bad_version"
    assert len(str(caught.value)) < 300


def test_a_jdk_patch_level_is_refused_and_not_ignored():
    with pytest.raises(Refusal, match="major"):
        resolve(jdk="17.0.9")


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(
    st.sampled_from(list(SETTINGS)),
    st.text()
    | st.text("0123456789.rRvx* -'", max_size=12)
    | st.integers()
    | st.floats()
    | st.binary()
    | st.lists(st.integers(0, 700), min_size=1, max_size=5).map(lambda parts: ".".join(map(str, parts))),
)
def test_any_value_gets_an_answer_or_a_refusal(part, value):
    try:
        answer = resolve(gpu="T4", **{part: value})
    except Refusal as refusal:
        assert SETTINGS[part] in refusal.problems[0].cause
    else:
        assert answer.parts or answer.conflicts


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1, 999), st.integers(1, 399))
def test_a_yaml_number_never_becomes_another_version_than_the_known_one_typed(major, minor):
    typed = f"{major}.{minor}"
    pin = read_pin("cuda", yaml.safe_load(typed), known=[f"{typed}.1"])
    assert numbers(pin.text) == (major, minor)
