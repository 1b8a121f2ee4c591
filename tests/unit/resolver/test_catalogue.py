"""The data files, and the user's additions."""

import re
from pathlib import Path

import pytest
import yaml
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver import Catalogue, Refusal, resolve
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.catalogue import SECTIONS

SHIPPED = Catalogue()
MANUAL = (Path(__file__).parents[3] / "docs" / "versions.md").read_text()


@pytest.mark.parametrize("section", SECTIONS)
def test_shipped_entries_meet_the_rules_for_additions(section):
    entries = SHIPPED.all(section)
    usable = [entry for entry in entries if "unsupported" not in entry and (section != "cuda" or "checksum" in entry)]
    assert usable
    assert len(Catalogue({section: usable}).all(section)) == len(entries)


def test_every_runfile_is_named_for_its_release_and_has_a_series():
    for entry in SHIPPED.all("cuda"):
        assert f"/cuda_{entry['version']}_" in entry["url"]
        assert ("sbsa" in entry["url"]) == (entry["arch"] == "aarch64")
        assert SHIPPED.series("cuda_series", entry["version"])


def test_every_gpu_and_instance_type_resolves_without_a_warning():
    machines = [{"gpu": entry["name"]} for entry in SHIPPED.all("gpus")]
    machines += [{"instance": entry["family"]} for entry in SHIPPED.all("instances") if "sizes" in entry]
    assert [given for given in machines if (answer := resolve(**given)).conflicts or answer.warnings] == []


def test_the_default_spark_runs_on_a_packaged_jdk_of_every_current_system():
    for system in ("debian 12", "debian 13", "ubuntu 22.04", "ubuntu 26.04", "el 8", "el 10", "amzn 2023"):
        parts = resolve(os=system, gpu="T4", rapids=SHIPPED.default("rapids")).parts
        assert (parts["spark"], parts["jdk_packaged"]) == (SHIPPED.default("spark"), True)
        assert parts["xgboost"]


def test_the_manual_names_every_section_and_field():
    for name, section in SECTIONS.items():
        row = next(line for line in MANUAL.splitlines() if line.startswith(f"| `{name}` | **"))
        assert set(re.findall(r"`(\w+)`", row)) >= {*section.required, *section.optional}


def test_the_manuals_additions_work():
    blocks = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(gpufleet_catalogue:.*?)```", MANUAL, re.S)]
    gpu, cuda = (block["gpufleet_catalogue"] for block in blocks)
    assert resolve(instance="g9.12xlarge", catalogue=gpu).parts["driver_branch"] == "595"
    assert resolve(gpu="10de:3fff", catalogue=gpu).parts["kernel_module"] == "open"
    parts = resolve(gpu="T4", cuda="13.6", catalogue=cuda).parts
    assert (parts["driver"], parts["cuda_url"]) == ("625.10.01", cuda["cuda"][0]["url"])
    assert not resolve(gpu="T4", cuda="13.6").ok


def test_an_addition_updates_the_entry_with_its_key_and_leaves_the_shipped_one_alone():
    moved = {"cuda": [{"version": "12.4.1", "url": "https://example.org/cuda.run"}]}
    mine, shipped = resolve(cuda="12.4", catalogue=moved).parts, resolve(cuda="12.4").parts
    assert (mine["cuda_url"], mine["cuda_checksum"]) == ("https://example.org/cuda.run", shipped["cuda_checksum"])
    assert "nvidia.com" in shipped["cuda_url"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[gpus]", "must map sections"),
        ("gpu: []", "no section 'gpu'"),
        ("gpus: {name: X}", "must be a list"),
        ("gpus: [X]", r"gpus\[0\] must be a mapping"),
        ("gpus: [{name: X}]", "lacks capability"),
        ("gpus: [{name: X, capabilty: 9.0}]", "no field 'capabilty'"),
        ("gpus: [{name: X, capability: 9.0, pci_ids: [0x2330]}]", "quotes"),
        ("gpus: [{name: X, capability: 9.0, pci_ids: '2330'}]", "must be like"),
        ("drivers: [{version: 625.10}]", "quotes"),
        ("cuda: [{version: 13.6.0, url: 'https://example.org/x.run'}]", "lacks checksum"),
        ("cuda: [{version: 13.4.2, checksum: 'sha256:abc'}]", "sha256:HEX"),
        ("jdks: [" + "{version: 17}," * 201 + "]", "at most 200"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_addition_is_refused_with_its_place(text, says):
    with pytest.raises(Refusal, match=says) as caught:
        Catalogue(yaml.safe_load(text))
    assert caught.value.problems[0].code == "inventory_bad_catalogue"
