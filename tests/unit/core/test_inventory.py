"""INI inventories and `-e` give text where YAML gives booleans and lists."""

import re

import pytest
from ansible_collections.gpufleet.cluster.plugins.filter.flag import flag
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.inventory import misread_hosts
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.settings import with_lists
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.store import Record, Store
from support.tools import REPO


@pytest.mark.parametrize("text", ["a,b", "a, b", " a , b, ", "[a, b]", """["a", 'b']""", ["a", "b"]])
def test_lists_as_people_type_them(text):
    spec = {"list": {"type": "list"}, "text": {"type": "str"}}
    assert with_lists(spec, {"list": text, "text": text}) == {"list": ["a", "b"], "text": text}


def test_booleans_as_people_type_them():
    assert all(map(flag, [True, 1, "1", "true", "True", "yes", "ON", "y", "t", "yes "]))
    assert not any(flag(value, True) for value in [False, 0, "0", "false", "No", "off", "n", "f"])
    assert flag("", True) and not flag(None)
    with pytest.raises(TypeError, match="ture"):
        flag("ture")


def test_tasks_read_a_users_boolean_through_the_filter():
    """Or hand it whole to a module, which converts it. To Jinja alone, the text `false` is true."""
    options = layout.options(path.parents[1].name for path in REPO.glob("roles/*/meta/argument_specs.yml"))
    names = "|".join(name for name, option in options.items() if option["type"] == "bool")
    use = rf"\b(?:{names})\b(?: \| default\([^()]*\))?"
    safe = re.compile(rf'#.*|\b(?:{names}):|"{{{{ {use} }}}}"|{use} \| gpufleet\.cluster\.flag|- name:.*')
    files = [*REPO.glob("roles/*/tasks/*.yml"), *REPO.glob("roles/*/vars/*.yml"), *REPO.glob("playbooks/**/*.yml")]
    files = [file for file in files if file.name != "target.yml"]  # Python reads those, with typed settings.
    raw = {str(file.relative_to(REPO)): re.findall(use, safe.sub("", file.read_text())) for file in files}
    assert {file: found for file, found in raw.items() if found} == {}


def test_a_byte_order_mark_is_refused_only_where_it_changes_a_name():
    assert [problem.code for problem in misread_hosts({"all": ["\ufeffa", "a"]})] == ["inventory_unreadable"]
    assert not list(misread_hosts({"all": ["\ufeff", "a"]}))


def test_a_host_is_refused_only_where_it_hides_one_of_our_groups():
    assert [problem.code for problem in misread_hosts({"all": ["gpu", "a"], "gpu": ["a"]})] == ["inventory_host_name"]
    assert not list(misread_hosts({"all": ["gpu", "web", "a"], "gpu": ["gpu"], "web": ["a"]}))


def test_any_host_name_has_a_record(tmp_path):
    names = sorted(["a", "A", "..", "../a", "a.json", "%41", "a" * 240, "a" * 253, "节点" * 100])
    for name in names:
        Store(tmp_path).save(name, Record({"name": name}))
    assert {name: survey["name"] for name, survey in Store(tmp_path).items()} == {name: name for name in names}
