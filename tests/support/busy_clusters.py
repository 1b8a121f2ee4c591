"""Real schedulers with users' jobs on them, behind one interface. Each has a `head` and three GPU workers.

A job fails unless nvidia-smi works and shows the same driver as the job starts and as it ends. It also holds its node
for as long as that node has the file `HOLD`.
"""

import json

from gpufleet.lab import Node
from standins.cuda_runfile.build import offer
from standins.spark import plugin

from .rollouts import SETTINGS
from .tools import cached
from .waiting import eventually

WORKERS = ("w1", "w2", "w3")
HOLD = "/run/hold"
JOB = f"""#!/bin/sh
set -e
version() {{ nvidia-smi --query-gpu=driver_version --format=csv,noheader; }}
before=$(version); sleep 4
while [ -e {HOLD} ]; do sleep 0.3; done
[ "$(version)" = "$before" ]
echo "$(hostname)" $before
"""


class Cluster:
    name = ""

    def __init__(self, lab):
        self.lab = lab
        for name in WORKERS:
            lab.run(name, "sh", "-c", "cat >/usr/local/bin/job; chmod 755 /usr/local/bin/job", stdin=JOB.encode())

    def as_user(self, script, stdin=b""):
        return self.lab.run("head", "runuser", "--login", "lab", "-c", script, stdin=stdin)

    def start_stream(self):
        self.as_user("rm -rf stream; mkdir stream; touch stream/go")
        self.as_user("cd stream; cat >loop; setsid --fork sh -c 'sh loop; touch ended' >log 2>&1", self.LOOP.encode())
        eventually(self.finished)

    def end_stream(self):
        self.as_user("rm stream/go")
        eventually(lambda: "ended" in self.as_user("ls stream"))

    def finished(self):
        """(node, driver) for each job that has ended well."""
        return [tuple(line.split()[:2]) for line in self.as_user("cat stream/*.out 2>/dev/null; true").splitlines()]

    def hold(self, name):
        self.lab.run(name, "touch", HOLD)
        eventually(lambda: self.lab.run(name, "sh", "-c", "grep -lsaxP 'sleep.0[.]3.' /proc/[0-9]*/cmdline; true"))

    def release(self, name):
        self.lab.run(name, "rm", "-f", HOLD)


class HTCondor(Cluster):
    name = "htcondor"
    LOOP = """
    cat >cmd <<'END'
executable = /usr/local/bin/job
transfer_executable = false
should_transfer_files = YES
request_gpus = 1
request_memory = 32
request_disk = 1024
output = $(Cluster).$(Process).out
log = events
queue 4
END
    queued() { condor_q -af ClusterId | wc -l; }
    while [ -e go ]; do [ "$(queued)" -ge 5 ] || condor_submit cmd; sleep 2; done
    while [ "$(queued)" -gt 0 ]; do sleep 1; done
    """

    def __init__(self, lab):
        super().__init__(lab)
        offer(lab, nodes=["head"])  # The submit host builds for the pool's GPUs.

    @staticmethod
    def described():
        settings = {"GPU_DISCOVERY_EXTRA": "-extra -simulate:4,1", "NUM_CPUS": 2, "RUNBENCHMARKS": False}
        settings |= {"ENABLE_KERNEL_TUNING": False, "BASE_CGROUP": ""}
        nodes = [Node("head", ["htcondor_manager", "htcondor_submit"], vars={"cuda_version": "13.0.2"})]
        nodes += [Node(name, ["htcondor_execute", "gpu"]) for name in WORKERS]
        return nodes, {
            "image": "debian:13",
            "vars": {**SETTINGS, "htcondor_settings": settings, "htcondor_users": ["lab"]},
        }

    def serving(self):
        open_to_users = (
            'PartitionableSlot && State == "Unclaimed" && Activity != "Retiring" && GpufleetDrained =!= true'
        )
        return set(self.lab.run("head", "condor_status", "-constraint", open_to_users, "-af", "GpufleetHost").split())

    def mishaps(self):
        """Every event but submission, start, transfers, size updates and a normal end with status 0."""
        events = self.as_user("cat stream/events").split("\n...")
        usual = ("000", "001", "006", "040")
        return [
            text for text in map(str.strip, events) if text and text[:3] not in usual and "(return value 0)" not in text
        ]

    def drain_by_hand(self, name):
        self.lab.run(name, "condor_drain", f"slot1@{name}")

    def return_by_hand(self, name):
        self.lab.run(name, "condor_drain", "-cancel", f"slot1@{name}")


class Spark(Cluster):
    """One application after another, each of which runs a job as each of its tasks and allows no task to fail."""

    name = "spark"
    LOOP = """
    cat >app.py <<'END'
import os, subprocess, sys
from pyspark import SparkContext
spark = SparkContext(appName="stream")
for _ in range(8):
    if os.path.exists("go"):
        ran = spark.parallelize(range(3), 3).map(lambda _: subprocess.check_output("/usr/local/bin/job", text=True))
        lines = ran.map(lambda line: (line, 1)).groupByKey(2).flatMap(lambda pair: [pair[0]] * len(pair[1])).collect()
        assert len(lines) == 3
        open("tasks.out", "a").writelines(lines)
END
    quick='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
    while [ -e go ]; do
        spark-submit --executor-cores 1 --total-executor-cores 3 --executor-memory 512m \\
            --driver-java-options "$quick" --conf spark.executor.extraJavaOptions="$quick" \\
            --conf spark.task.maxFailures=1 app.py || echo "APP FAILED"
    done
    """

    @staticmethod
    def described():
        folder = cached("standin-plugin-jar", plugin.build)
        jar = {"coordinates": "com.nvidia:rapids-4-spark_2.13:26.08.1:cuda12"}
        settings = {
            **SETTINGS,
            "spark_users": ["lab"],
            "spark_daemon_memory": "256m",
            "spark_worker_cores": 1,
            "rapids_version": "26.08.1",
            "rapids_smoke_query": False,
            "gpufleet_artifacts": str(folder),
            "gpufleet_catalogue": {"jars": [{**jar, "checksum": f"sha1:{(folder / 'plugin.sha1').read_text()}"}]},
        }
        nodes = [Node("head", ["spark_master"]), *(Node(name, ["spark_worker", "gpu"]) for name in WORKERS)]
        return nodes, {"image": "debian:12", "vars": settings}

    def serving(self):
        fetch = "import sys, urllib.request as web; print(web.urlopen(sys.argv[1]).read().decode())"
        page = json.loads(self.lab.run("head", "python3", "-c", fetch, f"http://{self.lab.address('head')}:8080/json/"))
        alive = {worker["host"] for worker in page["workers"] if worker["state"] == "ALIVE"}
        return {name for name in WORKERS if self.lab.address(name) in alive}

    def mishaps(self):
        return self.as_user("grep -E 'APP FAILED|Lost task' stream/log; true").splitlines()

    def drain_by_hand(self, name):
        self.lab.run(name, "systemctl", "stop", "gpufleet-spark-worker")

    def return_by_hand(self, name):
        self.lab.run(name, "systemctl", "start", "gpufleet-spark-worker")
