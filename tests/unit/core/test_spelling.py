"""Names that are nearly ours."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import spelling

KNOWN = spelling.Known(frozenset({"gpu", "spark_worker"}), frozenset({"cuda_version", "spark_secret", "spark_users"}))


def doubts(groups=(), variables=(), sources=()):
    return spelling.check(KNOWN, {"all": ["a"], **dict(groups)}, {"a": dict(variables)}, sources)


def meant(problems):
    return [item.remedy[len("Did you mean ") : -1] for item in problems if item.code == "inventory_misspelt"]


@pytest.mark.parametrize(
    ("groups", "variables", "expected"),
    [
        ({"gpus": ["a"]}, {}, ["gpu"]),
        ({"GPU": ["a"]}, {}, ["gpu"]),
        ({"spark-worker": ["a"]}, {}, ["spark_worker"]),
        ({"spark_worker": ["a"], "spark_workers": ["b"]}, {}, ["spark_worker"]),
        ({}, {"cuda_verison": "12"}, ["cuda_version"]),
        ({}, {"CUDA_VERSION": "12"}, ["cuda_version"]),
        ({}, {"cuda_verison": "12", "cuda_version": "13"}, ["cuda_version"]),
        ({}, {"spark_user": "ann", "spark_users": ["{{ spark_user }}"]}, []),
        ({"gpu": ["a", "b"], "gpu1": ["a"], "cpu": ["c"], "gpus": []}, {}, []),
        ({}, dict.fromkeys(["vault_spark_secret", "spark_secret", "cudnn_home", "ntp_version", "cudnn_version"]), []),
    ],
)
def test_a_slip_is_a_misspelling_unless_it_serves_the_real_name(groups, variables, expected):
    assert meant(doubts(groups, variables)) == expected


def test_a_name_that_may_be_the_users_own_is_only_a_warning():
    found = doubts(variables=dict.fromkeys(["gpufleet_colour", "cudnn_version", "ntp_version"]))
    assert {problem.code for problem in found} == {"inventory_unknown"}
    assert [problem.remedy for problem in found] == ["Did you mean cuda_version?", "It is ignored."]


def test_files_of_variables_that_nothing_reads_are_named(tmp_path):
    read = ["group_vars/all.yml", "group_vars/gpu/main.yml", "group_vars/spark_worker.yml", "host_vars/a.yml"]
    for name in [*read, "group_vars/.gpu.yml.swp", "group_vars/gpus.yml", "group_vars/rack.yml", "host_vars/b"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = doubts({"gpu": ["a"]}, sources=[str(tmp_path), "a,"])
    assert [(problem.code, problem.cause.split()[0].rpartition("/")[2]) for problem in found] == [
        ("inventory_misspelt", "gpus.yml"),
        ("inventory_unknown", "rack.yml"),
        ("inventory_unknown", "b"),
    ]


def test_workspace_users_that_no_host_would_serve_are_warned_of():
    users = {"cuda_workspace_users": ["ann"]}
    known = spelling.Known.read()
    assert [item.code for item in spelling.check(known, {"all": ["a"]}, {"a": users})] == ["inventory_unused_variable"]
    assert not spelling.check(known, {"all": ["a"], "gpu": ["a"]}, {"a": users})


def test_the_names_come_from_the_collection():
    known = spelling.Known.read()
    assert "spark_master" in known.groups and {"jdk_version", "gpufleet_reboot"} <= known.variables
