"""Spark, PJ2 and HTCondor on three nodes, built with every kind of secret, and an outsider beside them."""

import hashlib
import json
import zipfile
from contextlib import contextmanager
from dataclasses import replace

import gpufleet
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.maven import Coordinates
from gpufleet.lab import Node
from integration.driver import helpers
from standins.file_server import serve
from standins.pj2 import miniature
from standins.pj2.cluster import Cluster
from support.ansible import play

WORKER = ["spark_worker", "pj2_launcher", "htcondor_execute"]
NODES = (
    Node("head", ["spark_master", "pj2_tracker", "pj2_launcher", "htcondor_manager", "htcondor_submit"]),
    Node("w1", WORKER),
    Node("w2", WORKER),
    Node("outsider", in_inventory=False),
)
MEMBERS = ("head", "w1", "w2")
PJ2_WEB_PORT = 8070
SPARK = "4.0.4"
SECRETS = {
    "spark_secret": "planted-spark \\ 'secret'",
    "rapids_s3_access_key": "planted-access-key",
    "rapids_s3_secret_key": "planted-s3/secret",
}
SETTINGS = {
    **SECRETS,
    "rapids_s3": True,
    "spark_version": SPARK,
    "spark_users": ["lab"],
    "spark_daemon_memory": "256m",
    "spark_timeout": 120,
    "pj2_launcher_cores": 2,
    "pj2_tracker_web_port": PJ2_WEB_PORT,
    "htcondor_users": ["lab"],
    "htcondor_timeout": 90,
    "htcondor_settings": {"RUNBENCHMARKS": False, "ENABLE_KERNEL_TUNING": False, "BASE_CGROUP": ""},
}
# Keeps every command line that it sees.
WATCH = """
import glob, time
seen, log = set(), open("/var/log/command-lines", "ab", 0)
while True:
    for path in glob.glob("/proc/[0-9]*/cmdline"):
        try:
            line = open(path, "rb").read().replace(bytes(1), b" ")
        except OSError:
            continue
        if line not in seen:
            seen.add(line)
            log.write(line + b"\\n")
    time.sleep(0.1)
"""


def _empty_s3_jars(folder):
    """No job here reads S3, and the real jars have 600 MB."""
    entries = []
    for jar in gpufleet.resolve(spark=SPARK, parts=["spark"]).parts["s3_artifacts"]:
        path = folder / Coordinates.parse(jar["coordinates"]).file_name
        zipfile.ZipFile(path, "w").close()
        entries.append(
            {"coordinates": jar["coordinates"], "checksum": f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"}
        )
    return {"gpufleet_artifacts": str(folder), "gpufleet_catalogue": {"jars": entries}}


def items(run, kind, host):
    return [item for report in run.reports.get(host, []) for item in report[kind]]


class LiveCluster:
    def __init__(self, lab, folder):
        self.lab, self.pj2 = lab, Cluster(lab, PJ2_WEB_PORT)
        lab.vars.update(_empty_s3_jars(folder))
        self.archive = miniature.archive(folder / "miniature.jar")
        with serve({"pj2.jar": self.archive.read_bytes()}, lab.gateway) as server:
            lab.vars["pj2_archive"] = server.url.replace("//", "//ann:planted-pj2@") + "/pj2.jar"
            lab.save()
            with self.watching_processes():
                self.first = play(lab, "site.yml", "-vvvv", "--diff").ok()

    @contextmanager
    def watching_processes(self):
        for node in MEMBERS:
            self.lab.run(node, "systemd-run", "--collect", "--unit=watch", "python3", "-c", WATCH)
        try:
            yield
        finally:
            for node in MEMBERS:
                self.lab.run(node, "systemctl", "stop", "watch")

    def run(self, target, *arguments, **variables):
        """One target's playbook, without its closing job."""
        return play(self.lab, f"playbooks/{target}.yml", "--skip-tags=prove", *arguments, vars=variables)

    def command(self, *arguments):
        """The JSON of a `gpufleet` command."""
        return json.loads(helpers.gpufleet(*arguments, "--json", "-i", self.lab.inventory).stdout)

    def shell(self, node, script):
        return self.lab.run(node, "sh", "-ec", script)

    def is_open(self, node, port):
        """Whether an outsider reaches a port on which something listens."""
        assert self.pj2.connects(node, node, port)
        return self.pj2.connects("outsider", node, port)

    @contextmanager
    def regrouped(self, **groups):
        before = list(self.lab.nodes)
        self.lab.nodes = [replace(node, groups=groups.get(node.name, node.groups)) for node in before]
        self.lab.save()
        try:
            yield
        finally:
            self.lab.nodes = before
            self.lab.save()

    @contextmanager
    def stopped(self, node, *units):
        self.lab.run(node, "systemctl", "stop", *units)
        try:
            yield
        finally:
            self.lab.run(node, "systemctl", "start", *units)
