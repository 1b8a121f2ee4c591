import json
import subprocess

import pytest
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids import discovery
from standins.nvidia_smi.build import build


def discover(nvidia_smi, unfit=()):
    return subprocess.run(["sh", "-c", discovery.script(str(nvidia_smi), unfit)], capture_output=True, text=True)


def test_lists_every_gpu_but_the_unfit(tmp_path):
    folder = tmp_path / "a user's folder"
    build(folder, gpus=12)
    nvidia_smi = folder / "bin/nvidia-smi"
    assert json.loads(discover(nvidia_smi).stdout) == {"name": "gpu", "addresses": [str(n) for n in range(12)]}
    uuids = [gpu["uuid"] for gpu in json.loads((folder / "bin/reading.json").read_text())["gpus"]]
    assert json.loads(discover(nvidia_smi, uuids[1:11]).stdout)["addresses"] == ["0", "11"]


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ({"failure": "not_loaded"}, "couldn't communicate"),
        ({"failure": "mismatch"}, "version mismatch"),
        ({"failure": "no_devices"}, "No devices"),
        ({"failure": "garbage"}, "no usable GPU"),
        ({"mig_instances": 2}, "MIG is on"),
        (None, "status 127"),
    ],
)
def test_never_makes_a_gpu_up(tmp_path, state, reason):
    if state:
        build(tmp_path, **state)
    done = discover(tmp_path / "bin/nvidia-smi")
    assert (done.returncode, done.stdout) == (1, "")
    assert reason in done.stderr
