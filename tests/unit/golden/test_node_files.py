"""What the planners write to nodes, byte for byte. A changed byte restarts daemons on every cluster that upgrades.

After a change that is meant, run this file with GPUFLEET_UPDATE_GOLDEN=1 and read the difference in git.
"""

import hashlib
import json
import os
from collections import defaultdict
from pathlib import Path

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.systemd import file_of, unit_text
from ansible_collections.gpufleet.cluster.plugins.module_utils._cuda import default
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context
from support import surveys

ODD = "a \"b\" \\ $c %d {{ e }} 'é'"
SPARK_ROLES = ["jdk", "spark", "rapids"]
SPARK = {"spark_master_host": "head", "spark_worker_hosts": ["w1", "w 2"], "spark_client_hosts": ["head"]}
POOL = {"htcondor_manager_host": "head", "htcondor_submit_hosts": ["head"], "htcondor_execute_hosts": ["w1", "w 2"]}
PJ2 = {"pj2_tracker_host": "head", "pj2_hosts": ["w1", "w 2"]}
SECRETS = {"stored": "0123456789abcdef", **{kind: f"token-of-{kind}\n" for kind in ("manager", "execute")}}
ONE_BROKEN = [surveys.gpu(2, 0), surveys.gpu(2, 1, ecc_uncorrectable=3, remap_failed=True)]
COPIED = (".py", ".java", "bin/pj2")


def contexts(roles, settings, gpus=(0, 0, 0), system=surveys.DEBIAN):
    """Those of a head and two workers. `roles` are the head's and the workers'."""
    given = dict(zip(["head", "w1", "w 2"], [roles[0], roles[-1], roles[-1]], strict=True))
    peers = {name: surveys.host(at, given[name], gpus[at], system) for at, name in enumerate(given)}
    for name, own in given.items():
        defaults = {key: option.get("default") for key, option in layout.options(own).items()}
        per_host = {"pj2_gpu": bool(peers[name]["gpus"]["smi"])}
        yield Context(name, peers[name], {**defaults, **per_host, **settings}, frozenset(own), peers)


def services(every):
    for context in every:
        for role in sorted(context.roles - {"jdk"}):
            planner = layout.planner(role)
            if role == "pj2":
                context.survey["predicted"] = planner.plan(context).predictions
            yield f"{context.host}: {role}", planner.service(context, SECRETS)


def spark_on_cpus():
    return services(contexts([["jdk", "spark"]], SPARK))


def spark_on_gpus():
    settings = {
        "spark_gpu_hosts": ["w1", "w 2"],
        "spark_secret": f"long enough {ODD}",
        "spark_properties": {"spark.ui.port": 4100, "spark.app.name": ODD, "spark.jars": ["a.jar", "b.jar"]},
        "spark_local_dirs": ["/data 1", "/data2"],
        "spark_worker_cores": 8,
        "spark_worker_memory": "30g",
        "rapids_properties": {"spark.rapids.sql.explain": ODD},
        "rapids_s3": True,
        "rapids_s3_access_key": "key",
        "rapids_s3_secret_key": f"<&> {ODD}",
        "gpufleet_nvidia_smi": "/opt/my tools/nvidia-smi",
    }
    return services(contexts([SPARK_ROLES], SPARK | settings, (0, 2, ONE_BROKEN)))


def rapids_on_yarn():
    every = list(contexts([["rapids"]], {"rapids_master": "yarn", "rapids_gpu_hosts": ["w1"]}, (0, 2, 0)))
    commands = {"spark-submit": "/opt/my spark/bin/spark-submit", "spark-shell": "/opt/my spark/bin/spark-shell"}
    found = {"home": "/opt/my spark", "managed": False, "commands": commands, "defaults": {}, "bundled": []}
    every[0].survey["rapids"] |= {"spark": "3.5.5", "scala": "2.12", "distribution": found}
    every[0].survey["rapids"]["yarn"] = {"conf_dir": "/etc/my hadoop"}
    return services(every)


def htcondor_from_debian():
    settings = {
        "htcondor_gpu_hosts": ["w1", "w 2"],
        "htcondor_queue": ODD,
        "htcondor_shared_filesystem": True,
        "htcondor_settings": {"NUM_CPUS": 4, "RUNBENCHMARKS": False, "EMPTY": None, "LIST": ["a", "{{ b }}"]},
    }
    return services(contexts([["htcondor"]], POOL | settings, (0, 2, ONE_BROKEN)))


def htcondor_from_the_vendor():
    for system in (surveys.JAMMY, surveys.ROCKY):
        yield from list(services(contexts([["htcondor"]], POOL, system=system)))[:2]


def pj2():
    roles = [["jdk", "pj2", "pj2_tracker"], ["jdk", "pj2", "pj2_launcher"]]
    settings = {"gpufleet_cluster": f"<{ODD}>", "pj2_allowed_networks": ["10.9.0.0/24"]}
    return services(contexts(roles, PJ2 | settings, (0, 2, 0)))


def cuda():
    files = default.files("/usr/local/cuda", "/usr/local/cuda-13.0")
    yield "cuda", {"files": [{"path": path, "content": text} for path, text in files.items()]}
    for context in contexts([["cuda_workspace"]], {}, (0, 2, 0)):
        context.survey["cuda_workspace"] = {"users": {}, "architectures": ""}
        yield (
            f"{context.host}: cuda_workspace",
            layout.planner("cuda_workspace").plan(context).values["architectures"],
        )


def listing(title, request):
    request = dict(request)
    units = [defaultdict(bool, {"watches": [], **unit}) for unit in request.pop("units", [])]
    files = [
        *request.pop("files", []),
        *({**unit, "path": file_of(unit), "content": unit_text(unit)} for unit in units),
    ]
    yield f"######## {title}\n{json.dumps(request, indent=1, sort_keys=True)}\n"
    for file in files:
        fields = {key: value for key, value in sorted(file.items()) if value and not key.endswith("content")}
        text = file.get("secret_content") or file["content"]
        if file["path"].endswith(COPIED):
            text = hashlib.sha256(text.encode()).hexdigest() + "\n"
        yield f"==== {json.dumps(fields)}{' secret' * ('secret_content' in file)}\n{text}==== end\n"


@pytest.mark.parametrize(
    "cluster", [spark_on_cpus, spark_on_gpus, rapids_on_yarn, htcondor_from_debian, htcondor_from_the_vendor, pj2, cuda]
)
def test_nodes_get_the_recorded_files(cluster):
    golden = Path(__file__).with_name(f"{cluster.__name__}.txt")
    text = "".join(part for title, request in cluster() for part in listing(title, request))
    if os.environ.get("GPUFLEET_UPDATE_GOLDEN"):
        golden.write_text(text, encoding="utf-8")
    assert text == golden.read_text(encoding="utf-8")
