from types import SimpleNamespace
from zipfile import ZipFile

from ansible_collections.gpufleet.cluster.plugins.module_utils._core.unpack import unpack


def test_repairing_a_tree_keeps_what_others_added(tmp_path):
    archive, home = tmp_path / "spark.zip", tmp_path / "spark"
    with ZipFile(archive, "w") as packed:
        packed.writestr("top/bin/run", "whole")
        packed.writestr("top/jars/core.jar", "whole")
    for path, text in {"jars/core.jar": "damaged", "jars/mine.jar": "mine", "extra/deep/notes": "mine"}.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    (home / "data").symlink_to(home / "extra")

    spec = {"into": str(home), "layout": None, "requires": ["bin/run"], "test": None}
    unpack(SimpleNamespace(params={"name": archive.name}), str(archive), spec)

    paths = ("bin/run", "jars/core.jar", "jars/mine.jar", "data/deep/notes")
    assert [(home / path).read_text() for path in paths] == ["whole", "whole", "mine", "mine"]
