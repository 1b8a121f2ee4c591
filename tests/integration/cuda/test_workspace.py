"""The workspace as a student uses it, with the real nvcc."""

import os
import pwd
import re
import subprocess

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._cuda_workspace.workspace import is_seeded, seed
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._cuda_workspace.files import workspace_files
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._k8s_workspace.manifests import seed_files
from standins.cuda_runfile.build import toolkit
from support.tools import apt_install, run

ME = pwd.getpwuid(os.getuid()).pw_name
MAIN = """extern "C"
{
#include "utils/helper.h"
#include "utils/timer.h"
}
int main() { return answer() + (timer_seconds() < 0); }
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def seed_on_host(folder):
    if not is_seeded(ME, str(folder)):
        seed(ME, str(folder), workspace_files())


def seed_in_pod(folder):
    write(folder.parent / "configmap", seed_files())
    run("sh", folder.parent / "configmap/seed.sh", folder)


@pytest.mark.parametrize("seeder", [seed_on_host, seed_in_pod])
def test_seeding_keeps_a_users_work_and_what_they_deleted_stays_deleted(tmp_path, seeder):
    folder, mine = tmp_path / "my work", {"src/vector_add/main.cu": "mine", "notes": "also mine"}
    write(folder, mine)
    (folder / "README.md").symlink_to(tmp_path / "elsewhere")
    seeder(folder)
    expected = workspace_files() | mine
    del expected["README.md"]
    assert read(folder) == expected and not (tmp_path / "elsewhere").exists()

    (folder / "src/utils/timer.c").unlink()
    seeder(folder)
    assert not (folder / "src/utils/timer.c").exists()


def test_an_unknown_account_is_named(tmp_path):
    with pytest.raises(Refusal, match=r"no-such-user .* no such account"):
        seed("no-such-user", str(tmp_path), workspace_files())


@pytest.fixture
def make(tmp_path):
    """Runs make in a workspace on a host with GPUs of the given capabilities, and gives its output."""
    apt_install("make", "g++")
    seed_on_host(tmp_path / "my work")

    def call(*arguments, gpus="No devices were found"):
        write(tmp_path, {"nvidia-smi": f"#!/bin/sh\nprintf '%s\\n' {gpus}\n"})
        (tmp_path / "nvidia-smi").chmod(0o755)
        path = f"{tmp_path}:{toolkit() / 'bin'}:{os.environ['PATH']}"
        return run("make", "POOL_ARCHS=", *arguments, cwd=tmp_path / "my work", env={"PATH": path})

    return call


def built(output):
    return sorted(re.findall(r" -o out/(?:\.build/)?(\S+)", output))


def test_make_builds_a_new_task_and_then_only_what_changed(tmp_path, make):
    folder = tmp_path / "my work"
    task = folder / "src/mytask"
    helper = {"utils/helper.h": "int answer(void);\n", "utils/extra.h": "#define N 7\n", "utils/spare.c": "int x;\n"}
    write(task, {"main.cu": MAIN, "utils/helper.c": '#include "extra.h"\nint answer(void) { return N; }\n', **helper})
    make("-j2")
    assert sorted(path.name for path in folder.glob("out/*.o")) == ["mytask.o", "vector_add.o"]
    assert subprocess.run(folder / "out/mytask.o").returncode == 7
    assert built(make()) == []

    write(task, {"utils/extra.h": "#define N 8\n"})
    assert built(make()) == ["mytask.o", "mytask/utils/helper.c.o"]
    assert subprocess.run(folder / "out/mytask.o").returncode == 8

    (task / "utils/spare.c").unlink()
    assert built(make()) == ["mytask.o"]
    (task / "utils/extra.h").unlink()
    write(task, {"utils/helper.c": "int answer(void) { return 9; }\n"})
    make("mytask")
    assert subprocess.run(folder / "out/mytask.o").returncode == 9
    assert "vector_add/main.cu.o" in built(make("--dry-run", gpus="9.0"))


@pytest.mark.parametrize(
    ("gpus", "arguments", "expected"),
    [
        ("8.6 8.6 9.0", [], {"86", "90"}),
        ("'[N/A]'", ["POOL_ARCHS=80 100"], {"80", "100"}),
        ("9.0 99.9", [], {"90"}),
        ("9.0", ["ARCHS=7.5"], {"75"}),
    ],
)
def test_make_builds_for_the_gpus_at_hand_and_in_the_pool(make, gpus, arguments, expected):
    assert set(re.findall(r"sm_(\d+)", make("--dry-run", *arguments, gpus=gpus))) == expected
