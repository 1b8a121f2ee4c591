import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._cuda import default
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._cuda import plan as cuda
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._cuda_workspace import plan as cuda_workspace
from support.fleets import host

LINK = "/usr/local/cuda"
ROLES = frozenset(["cuda", "cuda_workspace"])


def survey(kits=(), active=None, gpu=None, system="debian 12", gcc="12", **found):
    """`kits` maps a folder in /usr/local to its version. `active` is the one that is fully set up as the default."""
    base = host("", gpu, system)["survey"]
    base["os"] |= {"major": int(base["os"]["version"].partition(".")[0]), "name": system}
    base.setdefault("gpus", {"smi": None, "pci_gpus": []})
    toolkits = {
        f"/usr/local/{name}": {"version": version, "ours": True, "free": False, "damaged": None, "compiler": None}
        for name, version in dict(kits).items()
    }
    home = active and f"/usr/local/{active}"
    files = default.files(LINK, home)
    base["cuda"] = {
        "version": toolkits[home]["version"] if home else None,
        "home": home,
        "toolkits": toolkits,
        "prefix": "/usr/local",
        "taken": list(toolkits),
        "linked": home,
        "link_is_movable": True,
        "moved_links": [],
        "downloads": [],
        "files": files if home else dict.fromkeys(files, ""),
        "loader_is_current": True,
        "default_gcc": gcc,
        "other_gccs": {},
        "processes": {},
        **found,
    }
    return base | {"commands": {"make": "/usr/bin/make"}, "cuda_workspace": {"users": {}, "architectures": ""}}


def plan(found, role=cuda, peers=(), **given):
    settings = {name: option.get("default") for name, option in layout.options(ROLES).items()} | given
    role.needs(settings)
    return role.plan(Context("me", found, settings, ROLES, {"me": found, **dict(peers)}))


def refusal(found, *arguments, **settings):
    with pytest.raises(Refusal) as caught:
        plan(found, *arguments, **settings)
    return caught.value.problems[0].code


@pytest.mark.parametrize("pin", [None, 12.4, "12", "12.4.0"])
def test_a_matching_default_is_left_alone_although_the_catalogue_has_newer(pin):
    assert plan(survey({"cuda-12.4": "12.4.0"}, "cuda-12.4"), cuda_version=pin).changes == []


def test_going_back_takes_the_toolkit_on_disk():
    values = plan(survey({"cuda-12.4": "12.4.0", "cuda-13.0": "13.0.2"}, "cuda-13.0"), cuda_version=12.4).values
    assert (values["home"], values["runfile"], values["packages"]) == ("/usr/local/cuda-12.4", None, [])


def test_a_toolkit_on_disk_that_cannot_build_for_the_gpu_is_passed_over():
    assert plan(survey({"cuda-13.0": "13.0.2"}, gpu="V100")).values["version"] == "12.9.1"


@pytest.mark.parametrize(
    ("kits", "home"),
    [
        ({}, "cuda-12.4"),
        ({"cuda-12.4": "12.4.0"}, "cuda-12.4.1"),
        ({"cuda-12.4": None, "cuda-12.4.1": None}, "cuda-12.4.1-2"),
    ],
)
def test_a_new_toolkit_never_goes_on_top_of_anything(kits, home):
    values = plan(survey(kits), cuda_version="12.4.1").values
    assert values["home"] == f"/usr/local/{home}"
    assert values["runfile"]["name"] == "cuda_12.4.1_550.54.15_linux.run"


@pytest.mark.parametrize(
    ("system", "gcc", "others", "version", "path", "package"),
    [
        ("debian 12", None, {}, 13.0, None, "g++"),
        ("debian 13", None, {}, 12.4, "/usr/bin/g++-13", "g++-13"),
        ("debian 13", "14", {"/usr/bin/g++-12": "12"}, 12.4, "/usr/bin/g++-12", None),
        ("ubuntu 24.04", "13", {}, 11.8, "/usr/bin/g++-11", "g++-11"),
        ("centos 7", "4.8", {}, 7.5, None, None),
        ("rocky 9.4", None, {}, 12.4, None, "gcc-c++"),
    ],
)
def test_the_host_compiler_is_one_that_the_toolkit_accepts(system, gcc, others, version, path, package):
    values = plan(survey(system=system, gcc=gcc, other_gccs=others), cuda_version=version).values
    assert values["compiler"] == path
    assert [name for name in values["packages"] if "++" in name] == ([package] if package else [])


def test_what_cannot_work_is_refused_before_any_download():
    assert refusal(survey(), cuda_version=10.2) == "cuda_no_compiler"
    assert refusal(survey(), cuda_host_compiler="/nowhere/g++") == "inventory_cuda_host_compiler"
    assert refusal(survey(link_is_movable=False)) == "path_taken"
    for prefix in ("opt", "/opt/my cuda", "/opt/$(id)"):
        assert refusal(survey(), cuda_prefix=prefix) == "inventory_cuda_path"


def test_a_toolkit_in_use_is_not_removed_and_an_adopted_one_never():
    found = survey({"cuda-12.4": "12.4.1"}, "cuda-12.4", processes={"/usr/local/cuda-12.4": [42]})
    assert refusal(found, cuda_state="absent") == "cuda_in_use"
    found["cuda"]["toolkits"]["/usr/local/cuda-12.4"]["ours"] = False
    assert plan(found, cuda_state="absent").values["remove"] == []


def test_a_host_without_a_gpu_gets_a_toolkit_that_suits_its_pool():
    pool = {"old": survey(gpu="V100"), "new": survey(gpu="H100")}
    assert plan(survey(), peers=pool).values["version"] == "13.0.2"
    assert plan(survey(), peers=pool, cuda_gpu_hosts=list(pool)).values["version"] == "12.9.1"


def architectures(found, **arguments):
    return plan(found, cuda_workspace, **arguments).values["architectures"]["files"][0]["content"].splitlines()[-1]


def test_workspaces_build_for_the_pool_and_a_limited_run_forgets_none_of_it():
    found, pool = survey(), {"a": survey(gpu="B200"), "b": survey(gpu="T4"), "other": survey(gpu="K80")}
    settings = {"cuda_workspace_gpu_hosts": ["a", "b"], "cuda_workspace_capabilities": ["8.6", "sm_90", " 86"]}
    found["cuda_workspace"]["architectures"] = "POOL_ARCHS := 70 100"
    assert architectures(found, peers=pool, **settings) == "POOL_ARCHS := 75 86 90 100"
    assert architectures(found, peers={"b": pool["b"]}, **settings) == "POOL_ARCHS := 70 75 86 90 100"


@pytest.mark.parametrize("typed", ["8", "10", "8.6; rm", "A100"])
def test_a_capability_that_is_not_one_is_refused(typed):
    assert refusal(survey(), cuda_workspace, cuda_workspace_capabilities=[typed]).startswith("inventory_")


def test_users_do_not_share_one_workspace():
    assert refusal(survey(), cuda_workspace, cuda_workspace_users=["a", "b"], cuda_workspace_path="/work").startswith(
        "inventory_"
    )
