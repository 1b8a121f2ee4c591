"""What an ordinary user does on each target. None of it involves Ansible."""

from contextlib import contextmanager

from ansible_collections.gpufleet.cluster.plugins.module_utils._yarn_gpu import scheduler as yarn
from standins.pj2.cluster import Cluster
from support.waiting import eventually

FLAG = "/run/lifecycle/holding"  # HTCondor gives each job a /tmp and a /var/tmp of its own.
SPARK_JOB = f"""
import os, socket, time
from pyspark import SparkContext
def task(numbers):
    open("{FLAG}", "w").close()
    while os.path.exists("{FLAG}"):
        time.sleep(0.2)
    yield socket.gethostname(), sum(numbers)
print("result", *SparkContext().parallelize(range(101), 1).mapPartitions(task).first())
"""
HTCONDOR_JOB = f"""#!/bin/sh
touch {FLAG}
while [ -e {FLAG} ]; do sleep 0.2; done
echo result "$(hostname)" "$(seq 100 | awk '{{ sum += $1 }} END {{ print sum }}')"
"""
SUBMIT = "executable=job.sh output=job.out log=job.log should_transfer_files=yes -queue 1"


def shell(lab, node, script, stdin=""):
    return lab.run(node, "runuser", "--login", "lab", "--command", f"set -e\n{script}", stdin=stdin.encode())


def list_gpus(lab):
    assert "H100" in shell(lab, "node", "nvidia-smi --query-gpu=name --format=csv")


def build_the_workspace(lab):
    list_gpus(lab)
    shell(lab, "node", "cd cuda-workspace; rm -rf out; make; grep -qa sm_90 out/vector_add.o")


def yarn_offers(lab, gpus):
    yarn.await_gpus(yarn.ResourceManagers([f"http://{lab.address('node')}:8088"], "lab"), {"node": gpus}, {}, 240)


@contextmanager
def _holding(lab, script):
    """`script` submits a job from the head, which waits on the worker until the block ends and must then be right."""
    lab.run("worker", "sh", "-c", f"mkdir -pm 777 $(dirname {FLAG}); rm -f {FLAG}")
    shell(lab, "head", "cat > submit.sh; setsid --fork sh -c 'sh -e submit.sh; echo exit $?' > said 2>&1", script)

    def said():
        return shell(lab, "head", "cat said")

    def ended():
        return said().rpartition("\n")[2].startswith("exit ")

    eventually(lambda: lab.run("worker", "find", "/run/lifecycle", "-path", FLAG) or ended(), 300)
    assert not ended(), said()
    try:
        yield
    finally:
        lab.run("worker", "rm", FLAG)
    eventually(ended, 300)
    assert "result worker 5050" in said() and said().endswith("exit 0"), said()


def spark_job(lab, meanwhile=lambda: None):
    shell(lab, "head", "cat > job.py", SPARK_JOB)
    with _holding(lab, "gpu-spark-submit job.py"):
        meanwhile()


def pj2_job(lab, meanwhile=lambda: None):
    cluster = Cluster(lab)
    eventually(lambda: "worker" in cluster.nodes())
    with cluster.holding("worker"):
        meanwhile()


def htcondor_job(lab, meanwhile=lambda: None):
    shell(lab, "head", "cat > job.sh; chmod +x job.sh; rm -f job.out job.log", HTCONDOR_JOB)
    eventually(lambda: shell(lab, "head", "condor_q 2>/dev/null || true"))
    with _holding(lab, f"condor_submit {SUBMIT}; condor_wait job.log; cat job.out"):
        meanwhile()
