"""These tests share one cluster. Each leaves it working, so any can run alone."""

import pytest
from gpufleet.lab import Lab
from integration.live.cluster import NODES, SETTINGS, LiveCluster


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Lab("test-live", NODES, image="debian:13", vars=SETTINGS) as lab:
        yield LiveCluster(lab, tmp_path_factory.mktemp("files"))


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch, cluster):
    """The folder of the command's logs. The lab keeps its state under the real one, so it must be up by now."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    return tmp_path / "gpufleet/logs"
