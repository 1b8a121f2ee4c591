"""The driver's contract with ansible-core, on the oldest, the installed and the newest supported release.

It covers each private name in `gpufleet._ansible.internals`, and the behaviour that the driver relies on elsewhere.
"""

import ast
import io
import json
import re
import sys
from http import HTTPStatus
from pathlib import Path

import pytest
import yaml
from gpufleet import Fleet, InventoryError, Started, StepFinished, StepStarted
from gpufleet.cli.progress import PlainView
from integration.driver.helpers import local
from rich.console import Console
from support.tools import BIN, REPO, run

DRIVER = REPO / "python_driver"


def version_of(folder: Path) -> str:
    return run(folder / "python", "-c", "from ansible.release import __version__; print(__version__)").strip()


@pytest.fixture(params=["core_216", "installed", "core_newest"])
def core(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Makes `Fleet` start Ansible from this core's `bin` folder."""
    folder = BIN if request.param == "installed" else request.getfixturevalue(request.param)
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    monkeypatch.setenv("PYTHONPATH", str(DRIVER))
    return folder


def test_the_inventory_hook_runs_before_ansible_checks_the_limit(core, playbook):
    with pytest.raises(InventoryError, match="No host of the inventory is in the limit 'nobody'"):
        Fleet(local()).run(playbook({"debug": None}), limit="nobody")


def test_results_give_their_host_task_and_values(core, playbook):
    events = []
    path = playbook(
        {"report": {"notes": ["{{ ansible_version.full }}"], "changes": [["{{ inventory_hostname }}"]]}},
        {"name": "Tolerated", "ping": None, "ignore_unreachable": True, "when": "inventory_hostname == 'away'"},
        {"name": "Fatal", "ping": None, "when": "inventory_hostname == 'away'"},
        {"fail": {"msg": "On purpose"}},
    )
    inventory = local("a")
    # An SSH client that exits with 255 makes the host unreachable, without any network.
    ssh = path.with_name("ssh")
    ssh.write_text("#!/bin/sh\nexit 255\n")
    ssh.chmod(0o755)
    inventory["gpu"]["hosts"]["away"] = {"ansible_connection": "ssh", "ansible_ssh_executable": ssh}
    result = Fleet(inventory).run(path, on_event=events.append)

    assert events[0] == Started(("a", "away"))
    assert result.notes == (version_of(core),)
    assert [host.changes[0].what for host in result.hosts.values()] == ["a", "away"]
    assert result.hosts["a"].problems[0].cause == "On purpose"
    away = {event.step: event.status for event in events if isinstance(event, StepFinished) and event.host == "away"}
    assert (away["Tolerated"], away["Fatal"]) == ("ok", "unreachable")


@pytest.mark.parametrize("strategy", ["linear", "free"])
def test_each_host_gets_the_rendered_name_of_its_own_task(core, strategy, playbook):
    events = []
    fail_on_b = {"name": "Try {{ 1 + 1 }}", "fail": None, "when": "inventory_hostname == 'b'"}
    path = playbook(
        {"block": [fail_on_b], "rescue": [{"name": "Rescue", "debug": None}]},
        {"name": "Change", "debug": None, "changed_when": True, "notify": "Handle"},
        handlers=[{"name": "Handle", "debug": None}],
        strategy=strategy,
    )
    assert Fleet(local("a", "b", "c")).run(path, on_event=events.append).ok
    steps = {host: [e.step for e in events if isinstance(e, StepStarted) and e.host == host] for host in "abc"}
    usual = ["Try 2", "Change", "Handle"]
    assert steps == {"a": usual, "b": ["Try 2", "Rescue", "Change", "Handle"], "c": usual}


def test_passwords_and_values_arrive_unchanged(core, playbook, tmp_path):
    texts = ["{{ 1 + 1 }}", "{% x", "#jinja2:\n", "{a: 1}", "123", "1e3", "no", "", "é😀\0\x85 {{\n", "long  " * 40]
    values = {"texts": texts, "others": [1, 1e-9, True, None, HTTPStatus.OK], "1": {}}
    passwords = [" {{ 1 + 1 }} é😀\n", "0123"]
    path = playbook(
        {"passwords": {"dest": f"{tmp_path}/passwords"}, "become": True},
        {"report": {"notes": ["={{ [from_inventory, from_caller] | to_json }}"]}},
    )
    fleet = Fleet(local(from_inventory=values), ssh_password=passwords[0], become_password=passwords[1])
    result = fleet.run(path, variables={"from_caller": values})
    assert result.ok, result
    assert json.loads((tmp_path / "passwords").read_text()) == passwords
    assert json.loads(result.notes[0].removeprefix("=")) == [values, values]


def test_a_pipe_recognises_the_argument_validation_step(core, playbook):
    path = playbook({"name": "Work", "debug": None}, roles=["mine"])
    spec = path.parent / "roles/mine/meta/argument_specs.yml"
    spec.parent.mkdir(parents=True)
    spec.write_text("argument_specs: {main: {short_description: Mine, options: {}}}")
    events, output = [], io.StringIO()
    assert Fleet(local()).run(path, on_event=events.append).ok
    view = PlainView(Console(file=output))
    for event in events:
        view.show(event)
    assert sum(isinstance(event, StepFinished) for event in events) == 2
    assert output.getvalue() == "Work\n"


def test_the_upper_bound_is_the_newest_tested_minor_release(core_newest):
    major, minor = map(int, version_of(core_newest).split(".")[:2])
    assert f'"ansible-core>=2.16,<{major}.{minor + 1}"' in (REPO / "pyproject.toml").read_text()
    runtime = yaml.safe_load((REPO / "meta/runtime.yml").read_text())
    assert runtime["requires_ansible"] == f">=2.16.0,<{major}.{minor + 1}.0"


def test_no_other_file_imports_a_private_part_of_ansible():
    for file in set(DRIVER.rglob("*.py")) - {DRIVER / "gpufleet/_ansible/internals.py"}:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                assert not re.match(r"(from|import) ansible\b.*(\b_|unsafe_proxy)", ast.unparse(node)), file
