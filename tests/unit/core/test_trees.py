"""What stays of an unpacked folder."""

import time

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import trees


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return str(folder)


def test_removal_takes_our_files_and_their_bytecode_alone(tmp_path):
    tree = fill(tmp_path / "tree", "jars/core.jar", "python/a.py", "data/x", "bin/run")
    trees.write_manifest(tree)
    fill(tmp_path / "tree", "jars/mine.jar", "python/__pycache__/a.pyc")
    (tmp_path / "tree/data").rename(tmp_path / "moved")
    (tmp_path / "tree/data").symlink_to(tmp_path / "moved")
    trees.remove(tree)
    assert trees.contents(tree) == ["jars/mine.jar", "jars"] and (tmp_path / "moved/x").exists()


@pytest.mark.parametrize("has_manifest", [True, False])
def test_additions_that_a_new_release_lacks_are_named(tmp_path, monkeypatch, has_manifest):
    monkeypatch.setattr(trees, "HOME", str(tmp_path))
    monkeypatch.setattr(trees, "UNPACKING_PAUSE", 0.5)
    old = fill(tmp_path / "old", *(f"jars/{number}.jar" for number in range(5)))
    if has_manifest:
        trees.write_manifest(old)
    else:
        time.sleep(0.6)
    fill(tmp_path / "old", "jars/mine.jar", "jars/copied.jar")
    (warning,) = trees.left_behind(old, fill(tmp_path / "new", "jars/copied.jar"))
    assert warning.cause.endswith(": jars/mine.jar.")
