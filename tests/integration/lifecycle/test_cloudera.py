"""`cdp_gpu`, whose state is mostly in Cloudera Manager."""

import pytest
from standins.cloudera.lab import cloudera_lab
from support.ansible import play_role
from support.snapshot import differences, snapshot


@pytest.mark.slow
def test_absent_gives_the_manager_and_the_hosts_back_and_a_second_install_works(make_lab, tmp_path):
    with cloudera_lab(make_lab, tmp_path) as (lab, manager):
        settings, bare = manager.settings(), {name: snapshot(lab, name) for name in ("gpu1", "gpu2")}

        def offered(state):
            play_role(lab, "cdp_gpu", hosts="gpu", vars={"cdp_gpu_state": state, "gpufleet_restart": True}).ok()
            return [manager.offered()[f"{name}.example.test"] for name in bare]

        assert offered("present") == [2, 1]
        assert offered("absent") == [0, 0]
        assert manager.settings() == settings
        assert [differences(bare[name], snapshot(lab, name)) for name in bare] == [{}, {}]
        assert offered("present") == [2, 1] and not manager.ever_unable_to_start
