import json
import shutil
from types import SimpleNamespace

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._cuda import collect as collector
from ansible_collections.gpufleet.cluster.plugins.module_utils._cuda import compiler, default, runfile, toolkit

QUIET = SimpleNamespace(run_command=lambda *arguments, **options: (0, "12\n", ""), get_bin_path=lambda *a, **o: "true")


def make_toolkit(home, files=()):
    for name, text in {**dict.fromkeys(toolkit.REQUIRED, ""), **dict(files)}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    return str(home)


def declared(version):
    return {"version.json": json.dumps({"cuda": {"version": version}})}


@pytest.fixture
def etc(tmp_path, monkeypatch):
    """The files that the default toolkit is named in, moved to a folder that any user may write."""
    for name in ("PROFILE", "LIBRARIES", "LINKS_BEFORE"):
        monkeypatch.setattr(default, name, str(tmp_path / "etc" / name))
    monkeypatch.setattr(shutil, "chown", lambda *arguments: None)
    return tmp_path / "etc"


@pytest.mark.parametrize(
    ("files", "version"),
    [
        (declared("12.4.1"), "12.4.1"),
        (declared("11.8.20220929"), "11.8"),
        ({"version.txt": "CUDA Version 9.1.85\nCUDA Patch Version 9.1.85.3\n"}, "9.1.85"),
        ({"version.txt": "CUDA Version 11.0.228"}, "11.0"),
        ({"version.json": "{", "include/cuda_runtime_api.h": "#define CUDART_VERSION  12100"}, "12.10"),
        ({**declared("12.4.1"), toolkit.UNFINISHED: ""}, None),
        ({}, None),
    ],
)
def test_a_toolkit_names_its_version(tmp_path, files, version):
    assert toolkit.describe(make_toolkit(tmp_path, files))["version"] == version


@pytest.mark.parametrize("lost", toolkit.REQUIRED)
def test_somebody_elses_partial_toolkit_is_neither_installed_nor_ours_to_clear(tmp_path, lost):
    home = make_toolkit(tmp_path, declared("12.4.1"))
    (tmp_path / lost).unlink()
    assert toolkit.describe(home) == {"version": None, "ours": False, "free": False, "damaged": None, "compiler": None}


def test_a_host_compiler_is_taken_out_without_a_trace(tmp_path, etc):
    home = make_toolkit(tmp_path / "kit", {toolkit.NVCC_PROFILE: "TOP = $(_HERE_)/..\n"})
    for path in ("/usr/bin/g++-11", "/usr/bin/g++-10", None):
        compiler.use_compiler(home, path)
        assert toolkit.describe(home)["compiler"] == path
    assert toolkit.text_of(home, toolkit.NVCC_PROFILE) == "TOP = $(_HERE_)/..\n"


def test_removal_puts_the_link_back_where_it_led_at_first(tmp_path, etc):
    link = tmp_path / "cuda"
    link.symlink_to("theirs")
    for name in ("cuda-12.4", "cuda-13.0"):
        default.switch(QUIET, str(link), make_toolkit(tmp_path / name))
    assert link.resolve() == tmp_path / "cuda-13.0"
    default.restore(QUIET)
    assert str(link.readlink()) == "theirs" and not list(etc.iterdir())


def test_a_deleted_link_does_not_change_which_toolkit_is_the_default(tmp_path, etc):
    link = tmp_path / "cuda"
    make_toolkit(tmp_path / "cuda-13.0", declared("13.0.2"))
    default.switch(QUIET, str(link), make_toolkit(tmp_path / "cuda-12.4", declared("12.4.1")))
    link.unlink()
    found = collector.collect(QUIET, str(tmp_path), str(link))
    assert (found["version"], found["linked"]) == ("12.4.1", None)


def test_two_copies_on_one_disk_are_counted_together(tmp_path):
    size = shutil.disk_usage(tmp_path).free // 3
    runfile.check_space(size, str(tmp_path))
    with pytest.raises(Refusal, match="runfile is intact"):
        runfile.check_space(size, str(tmp_path), str(tmp_path))
