"""On the miniature. `molecule/pj2_real` does the same with the real jar."""

from standins.pj2 import departures


def test_jobs_go_on_after_a_node_stops(cluster):
    departures.jobs_go_on(cluster.pj2)


def test_a_stuck_tracker_is_found_and_restarted(cluster):
    departures.a_stuck_tracker_is_found_and_restarted(cluster.pj2)


def test_one_launcher_cannot_have_a_release_of_its_own(cluster):
    pinned = cluster.run("pj2", "--check", pj2_version="{{ '20170130' if inventory_hostname == 'w1' else '' }}")
    assert pinned.codes == {"inventory_pj2_release"}
