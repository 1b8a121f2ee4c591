"""Imaginary standalone clusters, and what the planners of `spark` and `rapids` want for them."""

import json
import shlex

from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids import plan as rapids

from . import fleets

ROLES = ("jdk", "spark", "rapids")


def survey(gpu=None, count=1, cores=8, memory_gib=32, has=None, **pins):
    found = fleets.host(" ".join(ROLES), " ".join([gpu] * count) if gpu else None, has=has, **pins)["survey"]
    found["os"] |= {"cores": cores, "memory_mib": memory_gib * 1024}
    found["rapids"] |= {"distribution": None, "yarn": None, "placed": {}, "jars": [], "workers": {}}
    found["rapids"]["lacks_openmp"] = False
    return {"gpus": {"smi": None, "pci_gpus": []}, **found, "leaving": []}


def cluster(head=None, **given):
    """The context of the master `head`. Arguments that are surveys are workers, and the others are settings."""
    workers = {name: value for name, value in given.items() if not name.startswith(("spark_", "rapids_"))}
    settings = {name: option.get("default") for name, option in layout.options(ROLES).items()}
    settings |= {"spark_master_host": "head", "spark_worker_hosts": list(workers)}
    settings["spark_gpu_hosts"] = [name for name, worker in workers.items() if worker["gpus"]["pci_gpus"]]
    settings |= {name: value for name, value in given.items() if name not in workers}
    peers = {"head": head or survey(), **workers}
    return Context("head", peers["head"], settings, frozenset(ROLES), peers)


def files(context):
    return {file["path"]: file["content"] for file in rapids.service(context, {})["files"]}


def properties(words):
    return dict(word.split("=", 1) for word in words if word.startswith("spark.") and "=" in word)


def gpu_job(context):
    return properties(shlex.split(files(context)["/usr/local/bin/gpu-spark-submit"], comments=True))


def training(context):
    return json.loads(files(context)["/opt/rapids/cluster.json"])["training"]
