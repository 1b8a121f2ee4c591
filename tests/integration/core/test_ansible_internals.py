"""The plugins' contract with ansible-core, on the oldest, the installed and the newest supported release."""

import json
from pathlib import Path

import pytest
from support.ansible import play
from support.tools import BIN


@pytest.mark.parametrize("core", ["core_216", "installed", "core_newest"])
def test_ansibles_private_interfaces_do_what_the_plugins_need(request, tmp_path, core):
    hosts = {"one": {"ansible_connection": "local"}, "other": {"own": "its own", "later": "{{ undefined }}"}}
    tasks = [{"use_internals": None, "environment": {"OF_TASK": "too"}}]
    files = {
        "hosts.json": {"all": {"hosts": hosts}},
        "play.json": [{"hosts": "one", "gather_facts": False, "vars": {"of_play": "the play's"}, "tasks": tasks}],
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    run = play(
        tmp_path / "hosts.json",
        tmp_path / "play.json",
        vars={"extra": "given"},
        env={"ANSIBLE_ACTION_PLUGINS": str(Path(__file__).with_name("action_plugins"))},
        core=BIN if core == "installed" else request.getfixturevalue(core),
    ).ok()
    found = json.loads(run.reports["one"][0]["notes"][0])
    assert not Path(found.pop("delivered")).exists()
    assert found == {
        "other": ["its own", "the play's"],
        "extra": "given",
        "untemplated": True,
        "trusted": "one",
        "environment": {"OF_TASK": "too"},
        "shell": "yes too",
    }
