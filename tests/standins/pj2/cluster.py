"""Drives a PJ2 cluster in a lab as its users would, whether it runs the miniature or the real program."""

import json
from contextlib import contextmanager

from ansible_collections.gpufleet.cluster.plugins.module_utils._pj2 import scheduler as pj2
from support.ansible import play, play_tasks
from support.waiting import eventually

from .miniature import documented

LAUNCHER, TRACKER = "gpufleet-pj2-launcher", "gpufleet-pj2-tracker"
GET = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read().decode())"
CONNECT = (
    "import socket, sys; s = socket.socket(); s.settimeout(1); print(s.connect_ex((sys.argv[1], int(sys.argv[2]))))"
)
HOLD = """
import java.io.File;

public class Hold extends edu.rit.pj2.Task {
    public void main(String[] args) throws Exception {
        File flag = new File("holding");
        flag.createNewFile();
        while (flag.exists()) Thread.sleep(100);
        System.out.println("held to the end");
    }
}
"""
FLAG = "/var/lib/gpufleet/pj2/holding"


def reported(run, key):
    return [item for reports in run.reports.values() for report in reports for item in report[key]]


def proof_of(run):
    (proof,) = [item["facts"]["proof"] for items in run.reports.values() for item in items if "proof" in item["facts"]]
    return proof


class Cluster:
    def __init__(self, lab, web_port=8080):
        self.lab, self.url = lab, f"http://{lab.address('head')}:{web_port}"

    def apply(self, *arguments, core=None, **variables):
        return play(self.lab, "playbooks/pj2.yml", *arguments, vars=variables, core=core)

    def register(self, host, *arguments, **options):
        task = {"gpufleet.cluster.pj2_registration": {"url": self.url, "name": host, **options}}
        return play_tasks(self.lab, [task], *arguments, hosts=host)

    def shell(self, host, script, **files):
        """Run a script in the home of an ordinary user, after putting `files` there."""
        for name, text in files.items():
            self.lab.run(host, "runuser", "--login", "lab", "--command", f"cat > {name}", stdin=text.encode())
        return self.lab.run(host, "runuser", "--login", "lab", "--command", f"set -e\n{script}")

    def follow_the_docs(self, host, script, *sources):
        return self.shell(host, documented(script), **{name: documented(name) for name in sources})

    def summary(self):
        return pj2.parse(self.lab.run("head", "python3", "-c", GET, f"{self.url}/summary"))

    def nodes(self):
        """The nodes that are ready. None are while the Tracker is down."""
        page = self.lab.run("head", "sh", "-c", 'python3 -c "$0" "$1" 2>/dev/null || true', GET, f"{self.url}/summary")
        return {node.name: node for node in pj2.parse(page).nodes if node.state == "ready"} if page else {}

    def settings(self, host):
        return json.loads(self.lab.run(host, "cat", "/etc/gpufleet/pj2/cluster.json"))

    def pids(self, *hosts):
        return {host: self.lab.run(host, "systemctl", "show", "-p", "MainPID", TRACKER, LAUNCHER) for host in hosts}

    def connects(self, source, target, port):
        return self.lab.run(source, "python3", "-c", CONNECT, self.lab.address(target), str(port)).strip() == "0"

    def exists(self, host, path):
        return bool(self.lab.run(host, "sh", "-c", 'ls -d "$0" 2>/dev/null || true', path))

    def release(self, node):
        self.lab.run(node, "rm", "-f", FLAG)

    @contextmanager
    def holding(self, node):
        """A job from `head` has `node` until the block ends, and must then end well."""
        build = "test -f hold.jar || { $J/javac -cp /opt/gpufleet/pj2/pj2.jar Hold.java; $J/jar cf hold.jar *.class; }"
        submit = f"setsid --fork sh -c 'pj2 jar=hold.jar nodeName={node} Hold; echo exit $?' >hold.log 2>&1"
        self.shell("head", f"J=/opt/gpufleet/jdk/bin; {build}; {submit}", **{"Hold.java": HOLD})
        eventually(lambda: self.exists(node, FLAG))
        try:
            yield
        finally:
            self.release(node)
        eventually(lambda: "exit" in self.shell("head", "cat hold.log"))
        log = self.shell("head", "cat hold.log")
        assert "held to the end" in log and "exit 0" in log, log
