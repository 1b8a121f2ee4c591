"""A node's departure at the worst moment, for the miniature and for the real Tracker. It takes three Launchers."""

import re

from support.ansible import play
from support.waiting import eventually

from .cluster import LAUNCHER, TRACKER

JOB = "timeout 30 pj2 cores=1 debug=taskStart edu.rit.pj2.example.TotientSeq 1000 2>&1 || true"
UNIT = f"/etc/systemd/system/{TRACKER}.service"


def _landing(cluster):
    return re.findall(r"started on (\S+)", cluster.shell("head", JOB))


def _stop_the_next_node(cluster):
    eventually(lambda: len(cluster.nodes()) == 3)
    _, second, third = sorted(cluster.nodes())
    assert any(_landing(cluster) == [second] for _ in range(3))
    cluster.lab.run(third, "systemctl", "stop", LAUNCHER)
    eventually(lambda: third not in cluster.nodes())
    return third


def jobs_go_on(cluster):
    third = _stop_the_next_node(cluster)
    try:
        assert _landing(cluster)
    finally:
        cluster.lab.run(third, "systemctl", "start", LAUNCHER)


def a_stuck_tracker_is_found_and_restarted(cluster):
    """The Tracker runs as a release would whose index gpufleet cannot reach, from the very files that it should."""
    bare = f"{UNIT}.d/bare.conf"
    command = f"""sed -n '/^ExecStart=/s/"TrackerMain" //p' {UNIT}"""
    script = f"mkdir -p {UNIT}.d; (echo [Service]; echo ExecStart=; {command}) >{bare}; systemctl daemon-reload"
    cluster.lab.run(
        "head", "sh", "-ec", f"{script}; systemctl restart {TRACKER}; rm -r {UNIT}.d; systemctl daemon-reload"
    )
    for node in cluster.lab.nodes:
        if "pj2_launcher" in node.groups:
            cluster.lab.run(node.name, "systemctl", "restart", LAUNCHER)
    third = _stop_the_next_node(cluster)
    cluster.shell("head", f"setsid --fork sh -c '{JOB}' >/dev/null")
    eventually(lambda: "reserveResources" in cluster.lab.run("head", "journalctl", "-n", "50", "-u", TRACKER), 30)
    try:
        assert "scheduler_stuck" in play(cluster.lab, "playbooks/status.yml", "--limit=head").codes
        cluster.apply("--limit=head", "--skip-tags=prove").ok()
        assert _landing(cluster)
    finally:
        cluster.lab.run(third, "systemctl", "start", LAUNCHER)
    eventually(lambda: len(cluster.nodes()) == 3)
