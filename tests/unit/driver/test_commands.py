"""The commands and refusals that need no run of Ansible."""

import json
import sys

import gpufleet
import pytest
import yaml
from click.testing import CliRunner
from gpufleet import Change, Fleet, HostResult, InventoryError, Result, UsageError, _collection
from gpufleet.cli import cloud, command
from support.tools import REPO, run


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def cli(*arguments, **options):
    return CliRunner().invoke(command, arguments, prog_name="gpufleet", catch_exceptions=False, **options)


@pytest.mark.parametrize("name", command.commands)
def test_every_command_has_examples_json_and_a_place_in_the_manual(name):
    text = cli(name, "--help").stdout
    assert f"  gpufleet {name}" in text.partition("Example")[2]
    assert "--json" in text
    manual = (REPO / "docs/cli.md").read_text()
    assert f"gpufleet {name}" in manual
    assert [
        option
        for item in command.commands[name].params
        for option in item.opts
        if option not in manual and option.startswith("-")
    ] == []


def test_version_is_the_collections():
    assert cli("--version").stdout == f"gpufleet {yaml.safe_load((REPO / 'galaxy.yml').read_text())['version']}\n"


def test_completion_knows_the_targets():
    words = {"_GPUFLEET_COMPLETE": "bash_complete", "COMP_WORDS": "gpufleet apply --target sp", "COMP_CWORD": "3"}
    assert cli(env=words).stdout == "plain,spark\n"


def test_help_and_resolve_load_nothing_heavy():
    script = "import sys; from gpufleet.cli import command as c; c(['resolve'], standalone_mode=False)"
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {script}"
    assert not {"ansible", "ansible_runner", "rich", "jinja2"} & set(run(sys.executable, "-c", script).split())


def test_resolve_exits_by_its_answer():
    works, impossible = (cli("resolve", "--gpu", "K80", "--cuda", cuda, "--json") for cuda in ("11.4", "12.4"))
    assert (works.exit_code, json.loads(works.stdout)["driver"]) == (0, gpufleet.resolve(gpu="K80").parts["driver"])
    assert (impossible.exit_code, json.loads(impossible.stdout)["nearest"]["cuda"]) == (1, "11.4.4")
    assert "11.4.4" in cli("resolve", "--gpu", "K80", "--cuda", "12.4").stdout
    assert cli("resolve", "--gpu", "Voodoo").exit_code == 2


@pytest.mark.parametrize("target", _collection.starters())
def test_init_writes_every_starter_and_never_over_a_file(target, tmp_path):
    written = json.loads(cli("init", target, "lab", "--json").stdout)
    *others, last = (tmp_path / name for name in written["files"])
    for file in others:
        file.unlink()
    last.write_text("mine")
    assert cli("init", target, "lab").exit_code == 2
    assert {file: file.read_text() for file in tmp_path.glob("lab/**/*") if file.is_file()} == {last: "mine"}


def test_init_pins_exact_versions_as_text(tmp_path):
    assert cli("init", "spark", "lab", "--spark", "3.5", "--os", "debian-12").exit_code == 0
    pins = yaml.safe_load((tmp_path / "lab/group_vars/all.yml").read_text())
    assert (pins["spark_version"], pins["jdk_version"]) == (gpufleet.resolve(spark="3.5").parts["spark"], "17")


def test_init_pins_rapids_only_beside_gpus_and_a_spark_of_ours():
    pins = {
        name: json.loads(cli("init", name, name, "--json").stdout)["pins"] for name in ("ec2_spark", "spark", "yarn")
    }
    assert [name for name in pins if "rapids_version" in pins[name]] == ["ec2_spark"]


def test_init_writes_nothing_for_an_impossible_set(tmp_path):
    assert cli("init", "spark", "lab", "--gpu", "K80", "--cuda", "12.4").exit_code == 1
    assert not (tmp_path / "lab").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["apply", "-i", "missing.yml"], "missing.yml does not exist"),
        (["apply", "--target", "sprak"], "Did you mean spark?"),
        (["plan", "--role", "jkd"], "jdk"),
        (["apply", "--limit", ""], "The limit is empty"),
        (["apply", "-e", "@missing.yml"], "missing.yml does not exist"),
        (["init", "sparks", "lab"], "Did you mean spark?"),
    ],
)
def test_wrong_usage_exits_2_in_words_or_in_json(arguments, message):
    words, data = cli(*arguments), cli(*arguments, "--json")
    assert (words.exit_code, words.stdout, data.exit_code) == (2, "", 2)
    assert message in words.stderr
    assert message in " ".join(json.loads(data.stdout)["problems"][0].values())


def test_the_library_refuses_before_it_runs_anything():
    with pytest.raises(InventoryError):
        Fleet("missing.yml")
    for refused in (Fleet({}).down, lambda: Fleet({}).down(confirm="no"), lambda: Fleet({}).apply(limit=[])):
        with pytest.raises(UsageError):
            refused()
    with pytest.raises(UsageError, match="when is a set"):
        Fleet({}).apply(variables={"when": {1}})
    with pytest.raises(TypeError, match="limits"):
        Fleet({}).apply(limits="a")


@pytest.mark.parametrize(
    ("arguments", "terminal", "answer", "calls", "exit_code"),
    [
        ([], True, "y\n", ["listed", "destroyed"], 0),
        ([], True, "\n", ["listed"], 1),
        ([], False, "y\n", ["listed"], 2),
        (["--yes"], False, "", ["destroyed"], 0),
        (["--yes", "--dry-run"], False, "", ["listed"], 4),
    ],
)
def test_down_destroys_only_with_consent(arguments, terminal, answer, calls, exit_code, monkeypatch):
    made = []

    def down(fleet, *, confirm=False, dry_run=False, **options):
        made.append("listed" if dry_run else "destroyed" if confirm else "refused")
        return Result("down", dry_run, {"localhost": HostResult("localhost", True, (Change("i-1", "running"),))})

    monkeypatch.setattr(Fleet, "down", down)
    monkeypatch.setattr(cloud, "_can_ask", lambda: terminal)
    done = cli("down", *arguments, input=answer)
    assert (made, done.exit_code) == (calls, exit_code)
    assert "- i-1: running" in done.output


@pytest.mark.parametrize("arguments", [["-i", "missing.yml"], ["-i", "broken.yml"], ["--limit", ""], ["-e", "x"]])
def test_a_check_that_cannot_start_takes_back_the_last_ones_verdict(arguments, tmp_path):
    (tmp_path / "broken.yml").write_text("gpu: [")
    (tmp_path / "gpus.prom").write_text("gpufleet_check_ok 1\n")
    assert cli("check", "--prometheus", "gpus.prom", "--html", "gpus.html", *arguments).exit_code == 2
    assert "gpufleet_check_ok 0" in (tmp_path / "gpus.prom").read_text().splitlines()


@pytest.mark.parametrize(
    "wish", [["--gpu", "H100"], ["--instance", "m6i.large"], ["--instance", "g5"], ["--os", "rocky-9"]]
)
def test_init_refuses_a_machine_that_an_ec2_starter_cannot_have(wish, tmp_path):
    assert cli("init", "ec2_spark", "lab", *wish).exit_code == 2
    assert not (tmp_path / "lab").exists()


def test_init_gives_an_ec2_starter_the_image_and_its_user(tmp_path):
    assert cli("init", "ec2_spark", "lab", "--os", "debian-12").exit_code == 0
    written = yaml.safe_load((tmp_path / "lab/group_vars/all.yml").read_text())
    assert (written["ec2_cluster_image"], written["spark_users"]) == ("debian-12", ["admin"])
