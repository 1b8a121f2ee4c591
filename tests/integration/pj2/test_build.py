"""Builds of the miniature with real javac, gcc and nvcc."""

import difflib
import hashlib
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2 import builds
from standins.cuda_runfile.build import toolkit
from standins.pj2 import miniature
from standins.pj2.modules import run_module
from support.tools import apt_install, run

TOTIENT = "edu/rit/pj2/example/TotientSeq.java"


@pytest.fixture(scope="module")
def java_home():
    if not shutil.which("javac"):
        apt_install("default-jdk-headless")
    if not (shutil.which("patch") and shutil.which("g++")):
        apt_install("patch", "g++")
    return Path(shutil.which("javac")).resolve().parents[1]


@pytest.fixture
def build(tmp_path, java_home):
    def make(replacing=None, archive=None, **options):
        archive = archive or miniature.archive(tmp_path / "source.jar", replacing=replacing)
        places = {"archive": archive, "origin": archive, "folder": tmp_path / "builds", "java_home": java_home}
        return run_module("pj2_build", {**places, **options})

    return make


@pytest.fixture
def for_gpu(tmp_path, monkeypatch):
    monkeypatch.setenv("LIBRARY_PATH", str(miniature.libcuda(tmp_path).parent))
    return {"cuda_home": toolkit(), "gpu": {"capability": "8.6"}}


def job(java_home, home, *words, **options):
    java = [java_home / "bin/java", "-cp", f"{home}/pj2.jar:{home}/kernels", f"-Djava.library.path={home}/native"]
    return run(*java, "pj2", "tracker=none", *words, **options)


def patch(old, new, before="pj2/lib/", after="pj2/lib/", name="louder.diff"):
    text = (miniature.HERE / "lib" / TOTIENT).read_text()
    sides = (text.replace("println(count)", side).splitlines(keepends=True) for side in (old, new))
    return {"name": name, "text": "".join(difflib.unified_diff(*sides, before + TOTIENT, after + TOTIENT))}


def test_the_bridge_and_the_kernel_are_built_with_cuda_13_and_run(build, for_gpu, java_home, tmp_path):
    home = Path(build(**for_gpu)["home"])
    assert [path.name for path in home.rglob("*.ptx")] == ["PiGpu.ptx"]
    assert ".target sm_86" in next(home.rglob("*.ptx")).read_text()
    assert builds.describe(home)["tools"]["gpu"]["cuda"].startswith("13.")
    environment = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path)}
    assert "= 3.1415" in job(java_home, home, "edu.rit.gpu.example.PiGpu2", "1", "100000000", env=environment)
    assert not set(zipfile.ZipFile(home / "pj2.jar").namelist()) & set(miniature.STALE[1:])


def test_a_gpu_that_is_too_old_for_the_toolkit_is_named(build, for_gpu):
    assert "compute capability 3.5" in build(**{**for_gpu, "gpu": {"capability": "3.5"}})["msg"]


def test_a_failed_build_shows_the_error_and_leaves_the_working_one(build, for_gpu, tmp_path):
    home = Path(build()["home"])
    for name, complaint in {TOTIENT: "TotientSeq.java:1: error", "edu/rit/gpu/example/PiGpu.cu": "PiGpu.cu(1)"}.items():
        assert complaint in build({name: "__global__ void broken( {"}, **for_gpu)["msg"]
    assert list((tmp_path / "builds").iterdir()) == [home] and builds.describe(home)["intact"]


def test_patches_apply_in_order_wherever_they_were_made(build, java_home):
    first = patch("println(count)", "println(count + 1)")
    second = patch("println(count + 1)", "println(count + 2)", "a/", "b/")
    third = patch("println(count + 2)", "println(count + 3 /* caf\xe9 */)", "old/lib/", "new/lib/")
    third["text"] = third["text"].replace("\n", "\r\n")
    home = build(patches=[first, second, third])["home"]
    assert "403\n" in job(java_home, home, "edu.rit.pj2.example.TotientSeq", "1000")
    recorded = builds.describe(Path(home))["release"]["patches"]
    assert recorded[2] == hashlib.sha256(third["text"].encode("latin-1")).hexdigest()


@pytest.mark.parametrize(
    "bad", [patch("print(gone)", "print(0)", name="old.diff"), {"name": "old.diff", "text": "hi\n"}]
)
def test_a_patch_that_does_not_apply_is_named(build, bad):
    assert "The patch old.diff" in build(patches=[bad])["msg"]


def test_a_jar_of_classes_is_taken_as_it_is_and_damage_is_mended(build, java_home, tmp_path):
    classes = shutil.copy(Path(build()["home"], "pj2.jar"), tmp_path)
    home = Path(build(archive=classes, gpu={"capability": "9.0"})["home"])
    assert builds.describe(home)["tools"] is None
    assert "only classes" in build(archive=classes, patches=[patch("a", "b")])["msg"]
    (home / "pj2.jar").write_text("damaged")
    assert not builds.describe(home)["intact"]
    assert build(archive=classes)["home"] == str(home)
    assert "400\n" in job(java_home, home, "edu.rit.pj2.example.TotientSeq", "1000")


def test_what_is_not_pj2_is_refused(build, tmp_path):
    (tmp_path / "page.jar").write_text("<html>Please log in</html>")
    assert "cannot be read as a jar" in build(archive=tmp_path / "page.jar")["msg"]
    assert "not Parallel Java 2" in build({"edu/rit/pj2/Version.java": ""})["msg"]
