"""One new machine, as `gpufleet resolve` and the filter see it."""

import json
import subprocess
import sys

import pytest
from ansible.errors import AnsibleFilterError
from ansible_collections.gpufleet.cluster.plugins.filter.resolve import FilterModule
from ansible_collections.gpufleet.cluster.plugins.plugin_utils import _resolver as resolver
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver import (
    Refusal,
    find_gpu,
    instance_type,
    resolve,
)
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.hardware import system_name

CDP_719 = "3.3.2.3.3.7190.0-91"
CDP_732 = "3.5.4.7.3.2.0-957"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"instance": "g2.2xlarge", "driver": 352.63, "cuda": 7.5}, {"driver": "352.63", "cuda": "7.5.18"}),
        ({"gpu": "GeForce GTX 970", "cuda": 9.1}, {"cuda": "9.1.85", "max_gcc": "6", "kernel_module": "proprietary"}),
        ({"gpu": "T4", "driver": "440.33.01", "cuda": 10.2}, {"driver": "440.33.01", "cuda": "10.2.89"}),
        ({"instance": "g2.2xlarge"}, {"driver_branch": "470", "cuda": "10.2.89"}),
        ({"instance": "p2.xlarge"}, {"driver_branch": "470", "cuda": "11.4.4"}),
        ({"instance": "p3.2xlarge"}, {"driver_branch": "580", "kernel_module": "proprietary", "cuda": "12.9.1"}),
        ({"instance": "g4dn.xlarge"}, {"kernel_module": "open", "cuda": "13.0.2", "fabric_manager": None}),
        ({"instance": "p5.48xlarge", "driver": "570.86.10"}, {"fabric_manager": "570.86.10"}),
        ({"instance": "p5.4xlarge"}, {"fabric_manager": None}),
        ({"gpu": "T4", "cuda": "13.2"}, {"driver_branch": "595", "cuda": "13.2.1"}),
        ({"gpu": "T4", "driver": 535}, {"kernel_module": "proprietary", "cuda": "12.2.2"}),
        ({"gpu": "T4", "driver": "580.999.01"}, {"driver": "580.999.01"}),
        ({"gpu": "T4", "os": "centos 7"}, {"driver_branch": "550", "cuda": "12.4.1"}),
        ({"gpu": "V100", "spark": 3.5}, {"spark": "3.5.9", "scala": "2.12", "xgboost": "3.1.1", "xgboost_gpu": True}),
        ({"gpu": "T4", "spark": 4}, {"rapids_shim": "spark404", "hadoop": "3.4.1", "xgboost_gpu": False}),
        ({"gpu": "T4", "xgboost": 3}, {"spark": "3.5.9", "xgboost": "3.4.0", "xgboost_gpu": True}),
        ({"gpu": "T4", "rapids": 25.1}, {"rapids": "25.10.0", "spark": "4.0.1"}),
        ({"gpu": "T4", "rapids": 26, "jdk": 11}, {"spark": "3.5.9", "aws_sdk": "1.12.262"}),
        ({"gpu": "T4", "spark": 4, "os": "debian 13"}, {"jdk": "21", "jdk_packaged": True}),
        ({"gpu": "T4", "spark": 3.5, "os": "debian 13"}, {"jdk": "17", "jdk_packaged": False}),
        ({"instance": "g5g.xlarge", "spark": 4}, {"rapids_classifier": "cuda12-arm64"}),
        ({"spark": CDP_719}, {"rapids": "25.12.0", "rapids_shim": "spark332cdh", "rapids_shim_override": None}),
        ({"spark": CDP_719, "os": "centos 7"}, {"rapids": "24.04.1", "s3_artifacts": []}),
        (
            {"spark": CDP_732},
            {"rapids_shim_override": "com.nvidia.spark.rapids.shims.spark354.SparkShimServiceProvider"},
        ),
    ],
)
def test_fills_in_the_rest(given, expected):
    parts = resolve(**given).parts
    assert {key: parts[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("given", "code", "nearest"),
    [
        ({"instance": "g2.2xlarge", "driver": "352.39", "cuda": 7.5}, "driver_too_old", {"driver": "352.63"}),
        ({"instance": "p3.2xlarge", "cuda": 13}, "cuda_too_new", {"cuda": "12.9.1"}),
        ({"gpu": "V100", "driver": 595}, "driver_too_new", {"driver": "580.178.04"}),
        ({"gpu": "B200", "cuda": "11.8"}, "cuda_too_old", {"cuda": "12.8.1"}),
        ({"gpu": "B300", "cuda": "12.8"}, "cuda_too_old", {"cuda": "12.9.1"}),
        ({"gpu": "T4", "driver": 535, "cuda": 13}, "cuda_driver", {"driver_branch": "535", "cuda": "12.2.2"}),
        ({"gpu": "T4", "driver": "418.87.00", "cuda": "10.2"}, "cuda_driver", {"cuda": "10.1.243"}),
        ({"gpu": "T4", "cuda": "12.7"}, "unknown_version", {"cuda": "12.8.1"}),
        ({"gpu": "T4", "driver": 615, "cuda": "13.4.2"}, "no_checksum", {"cuda": "13.4.1"}),
        ({"instance": "g5g.xlarge", "cuda": "10.2"}, "unknown_version", {"cuda": "11.0.3"}),
        ({"gpu": "T4", "spark": "3.5.10"}, "rapids_spark", {"spark": "3.5.9"}),
        ({"gpu": "T4", "spark": 4, "jdk": 11}, "spark_jdk", {"spark": "4.0.4", "jdk": "17"}),
        ({"gpu": "T4", "rapids": "26.10", "os": "centos 7"}, "rapids_glibc", {"rapids": "24.04.1"}),
        ({"gpu": "T4", "rapids": "26.10", "driver": 470}, "rapids_driver", {"rapids": "25.06.0"}),
        ({"gpu": "P100", "rapids": "26.10"}, "rapids_gpu", {"rapids": "22.06.0"}),
        ({"gpu": "V100", "xgboost": "3.4.1"}, "xgboost_gpu", {"xgboost": "3.1.1"}),
        ({"gpu": "T4", "spark": "4.0.0", "xgboost": "3.1"}, "xgboost_spark", {"spark": "3.5.9"}),
    ],
)
def test_names_the_conflict_and_the_nearest_set(given, code, nearest):
    answer = resolve(**given)
    assert not answer.ok
    assert [conflict.code for conflict in answer.conflicts] == [code]
    assert {key: answer.nearest[key] for key in nearest} == nearest
    assert all(version in answer.conflicts[-1].remedy for version in nearest.values())


def test_a_gpu_too_old_for_any_plugin_is_offered_spark_without_it():
    answer = resolve(gpu="K80", spark="3.5")
    assert answer.nearest["spark"] == "3.5.9"
    assert "rapids" not in answer.nearest
    assert "without RAPIDS" in answer.conflicts[-1].remedy


def test_fills_in_only_the_parts_asked_for():
    parts = resolve(parts=["rapids"], jdk=11).parts
    assert parts.keys() & {"driver", "cuda", "jdk", "spark", "rapids", "xgboost"} == {"jdk", "spark", "rapids"}
    with pytest.raises(Refusal, match="parts"):
        resolve(parts=["hadoop"])


def test_minor_version_compatibility_is_allowed_with_a_warning():
    answer = resolve(gpu="T4", driver=535, cuda="12.4")
    assert answer.parts["cuda"] == "12.4.1"
    assert [warning.code for warning in answer.warnings] == ["minor_version_compatibility"]


def test_the_old_plugin_brings_its_cudf_jar():
    parts = resolve(gpu="T4", os="centos 7", driver="440.33.01", cuda=10.2, spark="3.0.0", rapids="0.2.0").parts
    jars = [jar["coordinates"] for jar in parts["rapids_artifacts"]]
    assert jars == ["com.nvidia:rapids-4-spark_2.12:0.2.0", "ai.rapids:cudf:0.15:cuda10-2"]


def test_xgboost_before_3_has_two_jars():
    parts = resolve(gpu="T4", xgboost="2.1").parts
    assert {jar["artifact_id"] for jar in parts["xgboost_artifacts"]} == {
        "xgboost4j-gpu_2.12",
        "xgboost4j-spark-gpu_2.12",
    }
    assert {jar["artifact_id"] for jar in parts["xgboost_cpu_artifacts"]} == {"xgboost4j_2.12", "xgboost4j-spark_2.12"}


def test_every_download_of_the_default_set_has_a_checksum():
    parts = resolve(gpu="T4", spark=4).parts
    jars = parts["rapids_artifacts"] + parts["xgboost_artifacts"] + parts["s3_artifacts"]
    assert len(jars) == 4
    assert all([parts["cuda_checksum"], parts["spark_checksum"], *(jar["checksum"] for jar in jars)])


@pytest.mark.parametrize(
    ("text", "capability"),
    [
        *[(text, "7.5") for text in ("T4", " tesla t4 ", "1eb8", "10DE:1EB8", "0x1EB810DE", "Quadro RTX 6000")],
        *[(text, "8.6") for text in ("NVIDIA A10", "a10g", "NVIDIA RTX A5000", "10de:2204")],
        ("NVIDIA A100-SXM4-80GB", "8.0"),
        ("NVIDIA RTX 6000 Ada Generation", "8.9"),
        ("gtx970", "5.2"),
        ("Tesla V100S-PCIE-32GB", "7.0"),
        ("B200", "10.0"),
    ],
)
def test_finds_a_gpu_by_name_or_id(text, capability):
    assert find_gpu(text).capability == capability


def test_instance_types_count_their_gpus():
    counts = {
        name: len(instance_type(name).gpus) for name in ("g5.12xlarge", "g5.16xlarge", "G4DN.metal", "p2.16xlarge")
    }
    assert counts == {"g5.12xlarge": 4, "g5.16xlarge": 1, "G4DN.metal": 8, "p2.16xlarge": 16}


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("el 9", ["Rocky Linux 9.4", "rhel9", "almalinux-9", "el9", "CentOS Stream 9"]),
        ("ubuntu 22.04", ["ubuntu2204", "Ubuntu 22.04.4 LTS", "ubuntu:22.04", "ubuntu22", "jammy"]),
        ("amzn 2023", ["al2023", "Amazon Linux 2023", "amzn2023"]),
        ("debian 12", ["debian12", "Debian 12.5", "bookworm"]),
    ],
)
def test_reads_system_names(name, spellings):
    assert {system_name(text) for text in spellings} == {name}


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"gpu": "Radeon"}, "no GPU 'Radeon'"),
        ({"instance": "g4ad.xlarge"}, "AMD"),
        ({"instance": "g6f.large"}, "GRID"),
        ({"instance": "m5.large"}, "not a GPU instance type"),
        ({"instance": "p3.xlarge"}, "2xlarge, 8xlarge"),
        ({"instance": "g5.xlarge", "gpu": "T4"}, "Give one"),
        ({"os": "windows 11"}, "windows 11"),
    ],
)
def test_refuses_a_machine_that_it_cannot_name(given, says):
    with pytest.raises(Refusal, match=says) as caught:
        resolve(**given)
    assert caught.value.problems[0].code.startswith("inventory_")


def test_the_filter_returns_plain_data():
    resolve_filter = FilterModule().filters()["resolve"]
    good, bad = (json.loads(json.dumps(resolve_filter({"gpu": "V100", "cuda": cuda}))) for cuda in (12.4, 13))
    assert (good["ok"], good["cuda"], good["warnings"]) == (True, "12.4.1", [])
    assert good["cuda_url"].endswith("/12.4.1/local_installers/cuda_12.4.1_550.54.15_linux.run")
    assert (bad["ok"], list(bad)) == (False, ["ok", "conflicts", "nearest"])
    assert list(bad["conflicts"][0]) == ["code", "cause", "remedy"]


@pytest.mark.parametrize("given", ["T4", {"cudaa": 12}, {"cuda": "twelve"}])
def test_the_filter_fails_on_what_it_cannot_read(given):
    with pytest.raises(AnsibleFilterError):
        FilterModule().filters()["resolve"](given)


def test_the_resolver_imports_neither_ansible_nor_yaml():
    code = f"import sys, {resolver.__name__} as r; r.resolve(spark=4); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert resolver.__name__ in loaded
    assert not {"ansible", "yaml"} & set(loaded)
