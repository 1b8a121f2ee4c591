"""Hadoop's XML: read as Hadoop reads it, and edited without disturbing another byte."""

import contextlib
from xml.etree import ElementTree

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu.files import LARGEST
from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu.site import Site
from hypothesis import given, settings
from hypothesis import strategies as st

XI = 'xmlns:xi="http://www.w3.org/2001/XInclude"'
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def site(body):
    return Site("site.xml", f"<configuration>{body}</configuration>".encode())


def prop(name, value, extra=""):
    return f"<property><name>{name}</name><value>{value}</value>{extra}</property>"


@pytest.mark.parametrize(
    ("body", "value"),
    [
        (prop("a", "1") + prop("a", "2"), "2"),
        (prop("a", "1", "<final>true</final>") + prop("a", "2"), "1"),
        (prop("a", "1") + prop("a", ""), "1"),
        (f"<!-- {prop('a', '1')} -->", None),
        (prop("\n  a ", "<![CDATA[<&>]]>"), "<&>"),
        (prop("a", "x<!-- y -->z"), "xz"),
        ('<property name="a" value="1"/>', "1"),
        ("<property><value>1</value><description>d</description><name>a</name></property>", "1"),
        (f"<configuration>{prop('a', '1')}</configuration>", "1"),
    ],
)
def test_the_value_in_force_is_read_and_is_the_one_edited(body, value):
    found = site(body)
    assert found.get("a") == value
    found.put("a", "new")
    assert Site("again", found.data).get("a") == "new"


@pytest.mark.parametrize(
    "data",
    [
        b"<configuration>\n</configuration>",
        b"\xef\xbb\xbf<?xml version='1.0'?>\r\n<configuration>\r\n\t<!-- \xc3\xa9 -->\r\n\t</configuration>\r\n",
        b"<?xml version='1.0' encoding='ISO-8859-1'?><configuration><!-- \xe9 --></configuration><!-- </x> -->",
        b"<!DOCTYPE configuration><?xml-stylesheet href='a>b'?><configuration a='/>'></configuration >",
    ],
)
def test_adding_and_removing_gives_the_same_bytes_back(data):
    found = Site("site.xml", data)
    found.put("a", "ü <&> $x")
    assert ElementTree.fromstring(found.data).findtext("property/value") == "ü <&> $x"
    assert (b"\r\n" in data) == (found.data.count(b"\n") == found.data.count(b"\r\n"))
    found.put("a", None)
    assert found.data == data


def test_an_empty_root_element_is_opened():
    found = Site("site.xml", b"<configuration />")
    found.put("a", "1")
    assert found.get("a") == "1"


def test_references_are_expanded_even_in_a_circle():
    found = site(prop("host", "rm1") + prop("web", " ${host}:8088 ") + prop("loop", "${loop}${loop}"))
    assert found.value("web") == "rm1:8088"
    assert "${loop}" in found.value("loop")


def test_an_included_value_is_read_and_overridden_in_the_including_file(tmp_path):
    included = f"<configuration>{prop('a', '1')}{prop('b', '1', '<final>true</final>')}</configuration>"
    (tmp_path / "more.xml").write_text(included)
    (tmp_path / "site.xml").write_text(
        f"<configuration {XI}>{prop('a', '0')}<xi:include href='more.xml'/></configuration>"
    )
    found = Site.read(str(tmp_path / "site.xml"))
    assert found.get("a") == "1"
    found.put("a", "2")
    assert found.get("a") == "2"
    with pytest.raises(Refusal, match="final b"):
        found.put("b", "2")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not well-formed"),
        (b"<configuration>\n<property></configuration>", "line 2"),
        (b"<configuration>a & b</configuration>", "not well-formed"),
        (b"<html/>", "root element <html>"),
        ("<configuration/>".encode("utf-16"), "not UTF-8"),
        (b'<!DOCTYPE c [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><configuration>&b;</configuration>', "entity a"),
        (f"<configuration {XI}><xi:include href='site.xml'/></configuration>".encode(), "too many"),
        (f"<configuration {XI}><xi:include href='https://example.test/a'/></configuration>".encode(), "not a local"),
        (b" " * (LARGEST + 1), "at most 16 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_be_edited_safely_are_refused_by_name(tmp_path, data, cause):
    (tmp_path / "site.xml").write_bytes(data)
    with pytest.raises(Refusal, match=f"site.xml .*{cause}"):
        Site.read(str(tmp_path / "site.xml"))


names = st.sampled_from("abc")
texts = st.text("ab,é<>&\"'] \n", min_size=1, max_size=8)
fillers = st.sampled_from(["", "\n  ", "\r\n\t", "<!-- <property/> -->", "<?pi </value> ?>", "<!--é-->"])


@st.composite
def documents(draw):
    parts = [draw(fillers)]
    for name, value in draw(st.lists(st.tuples(names, texts), max_size=5)):
        element = ElementTree.Element("value")
        element.text = value
        children = [f"<name>{name}</name>", ElementTree.tostring(element, "unicode"), "<description>x</description>"]
        parts += ["<property>", *(draw(fillers) + child for child in draw(st.permutations(children))), "</property>"]
        parts.append(draw(fillers))
    return f"<configuration>{''.join(parts)}</configuration>{draw(fillers)}".encode()


def as_another_parser_reads(data):
    return {item.findtext("name"): item.findtext("value") for item in ElementTree.fromstring(data).iter("property")}


@seeded
@given(documents(), names, texts)
def test_an_edit_changes_one_property_and_keeps_every_comment(data, name, value):
    found = Site("site.xml", data)
    found.put(name, value)
    assert as_another_parser_reads(found.data) == as_another_parser_reads(data) | {name: value}
    assert [found.data.count(mark) for mark in (b"<!--", b"<?pi")] == [data.count(mark) for mark in (b"<!--", b"<?pi")]


@seeded
@given(documents(), st.integers(0, 400), st.integers(0, 12), st.binary(max_size=4))
def test_a_damaged_file_is_refused_or_edited_correctly(data, at, cut, inserted):
    at %= len(data)
    with contextlib.suppress(Refusal):
        found = Site("site.xml", data[:at] + inserted + data[at + cut :])
        found.put("a", "new")
        assert as_another_parser_reads(found.data)["a"] == "new"
