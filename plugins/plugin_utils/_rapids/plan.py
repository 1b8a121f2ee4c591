"""What a host needs to run Spark on GPUs, with XGBoost and S3."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._core.files import MARK
from ...module_utils._core.receipts import FOLDER, receipt_of
from ...module_utils._core.report import Change, Pending, Problem, Refusal
from ...module_utils._rapids.distribution import CLOUDERA_COMMANDS, COMMANDS
from ...module_utils._rapids.paths import DESCRIPTION, DISCOVERY, HOME
from .._core.planning import Context, Needs, Peers, Plan, Settings
from .._core.rendering import render
from .._gpu.pool import gpu_needs
from .._resolver.versions import xgboost_device
from .._spark.cluster import USER
from . import discovery, jars, keys, s3
from .jobs import Jobs, options
from .sizing import Node
from .workers import Workers

GPU_COMMANDS = {name: f"/usr/local/bin/gpu-{name}" for name in (*COMMANDS, *CLOUDERA_COMMANDS)}
FILES = (*GPU_COMMANDS.values(), DISCOVERY, DESCRIPTION)


def needs(settings: Settings) -> Needs:
    ours = {
        "spark_home": settings["rapids_spark_home"],
        "hadoop_conf": settings["rapids_hadoop_conf_dir"],
        "openmp": bool(xgboost_device(settings, on_gpus=False)),
    }
    return {"rapids": ours, **gpu_needs(settings)}


def _leaves(settings: Settings) -> bool:
    return "absent" in (settings["rapids_state"], settings.get("spark_state"))


def _problems(context: Context, workers: Workers) -> Iterator[Problem]:
    settings = context.settings
    yield from keys.unfit_for_commands(map(str, settings["rapids_properties"]))
    yield from s3.problems(context, workers.managed)
    if settings["rapids_spark_home"] and not workers.spark and not workers.offers_gpus(context.host):
        cause = f"rapids_spark_home is {settings['rapids_spark_home']}, which holds no Spark 3 or later."
        yield Problem("spark_not_found", cause, "Name the folder that has Spark's bin and jars.")


def _jars_in_use(peers: Peers) -> set[str]:
    return {name for peer in peers.values() for name in peer.get("rapids", {}).get("in_use", ())}


def _removals(context: Context, wanted: list[str]) -> tuple[list[Change], list[str], list[Pending]]:
    """Only jars that we placed ever go. One that a job uses anywhere stays, since its next executor may start here."""
    unwanted = [name for name in context.survey["rapids"]["placed"] if name not in wanted]
    in_use = context.once(_jars_in_use) if unwanted and not context.settings["gpufleet_restart"] else set()
    paths = [f"{HOME}/{name}" for name in unwanted if name not in in_use]
    reason = "it stays until they have ended. Run again then, or set gpufleet_restart=true."
    pending = [Pending("restart", f"the jobs that use {name}", reason) for name in unwanted if name in in_use]
    return [Change(path, "present", None) for path in paths], [*paths, *map(receipt_of, paths)], pending


def plan(context: Context) -> Plan:
    found = context.survey["rapids"]
    if _leaves(context.settings):
        changes, stale, pending = _removals(context, [])
        stale += [] if pending else [f"{HOME}/{FOLDER}"]
        return Plan(changes, pending, values={"downloads": [], "packages": [], "stale": stale})
    workers = Workers(context)
    if problems := list(_problems(context, workers)):
        raise Refusal(*problems)
    if workers.offers_gpus(context.host):
        discovery.refuse_mig(context.survey)
    chosen = jars.choose(context)
    jobs = Jobs(context, chosen, workers)
    _files(jobs)  # Refuses before the downloads if the jobs' settings cannot work.

    missing = [jar for jar in chosen.all if not jars.is_placed(jar, found["placed"])]
    openmp = "libgomp1" if context.survey["os"]["family"] == "debian" else "libgomp"
    packages = [openmp] if chosen.xgboost and found["lacks_openmp"] else []
    changes, stale, pending = _removals(context, [jars.name_of(jar) for jar in chosen.all])
    changes += [Change(jars.path_of(jar), None, "verified") for jar in missing]
    changes += [Change(f"package {name}", None, "installed") for name in packages]

    versions = {"rapids": chosen.parts.get("rapids"), "xgboost": chosen.parts["xgboost"] if chosen.xgboost else None}
    warnings = [item for item in chosen.parts["warnings"] if item.code == "shim_override" and not chosen.bundled]
    return Plan(
        changes,
        pending,
        warnings=[*warnings, *jobs.warnings()] if workers.spark and versions["rapids"] else [],
        facts={"versions": {part: version for part, version in versions.items() if version}},
        values={"downloads": [jars.request(jar) for jar in missing], "packages": packages, "stale": stale},
    )


def _description(peers: Peers, nodes: Mapping[str, Node], rest: str) -> str:
    workers = {host: node._asdict() for host, node in nodes.items()}
    return json.dumps({"note": MARK, "workers": workers, **json.loads(rest)}, indent=2) + "\n"


def _files(jobs: Jobs) -> list[dict[str, Any]]:
    context, workers, parts = jobs.context, jobs.workers, jobs.jars.parts
    scripts = {DISCOVERY: discovery.script(context.settings["gpufleet_nvidia_smi"])} if "rapids" in parts else {}
    description: dict[str, Any] = {}
    if workers.spark:
        commands = workers.spark["commands"]
        shell = "spark3-shell" if "spark3-shell" in commands else "spark-shell"
        if "rapids" in parts:
            # Cloudera's commands choose a Hadoop configuration of their own.
            yarn = context.survey["rapids"]["yarn"] if workers.on_yarn and shell == "spark-shell" else None
            values = {"options": options(jobs.on_gpus()), "hadoop_conf": yarn and yarn["conf_dir"]}
            for name, target in commands.items():
                scripts[GPU_COMMANDS[name]] = render("rapids", "gpu-command.sh", target=target, **values)
            description["shell"] = GPU_COMMANDS[shell]
        if jobs.jars.xgboost:
            count, properties = jobs.training()
            description["training"] = {
                "command": [GPU_COMMANDS[shell] if parts["xgboost_gpu"] else commands[shell], *options(properties)],
                "device": "gpu" if parts["xgboost_gpu"] else "cpu",
                "version": parts["xgboost"],
                "workers": count,
                "user": USER if workers.managed else None,
            }
    return [
        *({"path": path, "content": text, "mode": "0755"} for path, text in scripts.items()),
        {"path": DESCRIPTION, "content": context.once(_description, workers.nodes, json.dumps(description))},
    ]


def service(context: Context, secrets: Mapping[str, str]) -> dict[str, Any]:
    if _leaves(context.settings):
        return {"absent_paths": list(FILES)}
    files = _files(Jobs(context, jars.choose(context), Workers(context)))
    written = {file["path"] for file in files}
    return {"files": files, "absent_paths": [path for path in FILES if path not in written]}


def cluster_needs(host: str, settings: Settings) -> Needs:
    return {"managed": {"paths": list(FILES)}}
