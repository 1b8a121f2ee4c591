"""Imaginary clusters of any size whose surveys show nothing to change."""

from ansible_collections.gpufleet.cluster.plugins.module_utils._core.masking import file_fingerprint, fingerprint
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.service import ROOT_FILE, SHARED_FOLDERS
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.systemd import file_of, unit_text, watched
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout, targets
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.cluster_plan import (
    ClusterPlanner,
    Member,
    request_of,
)
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.managed import UNIT
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context, merged
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.store import Record
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids import jars
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rapids.workers import Workers

from . import surveys

GPUS = 4
GROUPS = {
    "spark": (["spark_master", "spark_client"], ["gpu", "spark_worker"]),
    "htcondor": (["htcondor_manager", "htcondor_submit"], ["htcondor_execute"]),
}
"""The head's and the workers'. The pool has no GPUs, so its submit host needs no CUDA."""


def _entry(item, **fields):
    wanted = {**ROOT_FILE, **item}
    return {"owner": wanted["owner"], "group": wanted["group"], "mode": int(wanted["mode"], 8), **fields}


def as_written(request, needs, key):
    """What the collector `managed` finds once the module `service` has carried out `request`."""
    units = [{**UNIT, **unit} for unit in request.get("units", ())]
    paths = dict.fromkeys(needs.get("paths", ()))
    for folder in [*({"path": path} for path in SHARED_FOLDERS), *request.get("directories", ())]:
        paths[folder["path"]] = _entry({"mode": "0755", **folder}, is_folder=True)
    for file in [*request.get("files", ()), *({"path": file_of(unit), "content": unit_text(unit)} for unit in units)]:
        text = file.get("secret_content") or file["content"]
        paths[file["path"]] = _entry(file, content=file_fingerprint(key, text, needs.get("secrets", ())))
    paths |= {link["path"]: {"target": link["target"]} for link in request.get("links", ())}
    return {
        "paths": paths,
        "units": {unit["name"]: {"healthy": True, "current_files": watched(unit)} for unit in units},
    }


class BuiltCluster:
    def __init__(self, target, size, key="key", head_has_gpus=False):
        self.target, self.key, self.targets = target, key, layout.targets(["all"])
        head, worker = GROUPS[target]
        self.workers = [f"n{number}" for number in range(1, size)]
        self.group_names = {"head": head + ["gpu"] * head_has_gpus, **dict.fromkeys(self.workers, worker)}
        self.groups = {**{name: ["head"] for name in head}, **dict.fromkeys(worker, self.workers)}
        self.settings = {
            "spark_master_host": "head",
            "spark_client_hosts": ["head"],
            **dict.fromkeys(["spark_worker_hosts", "spark_gpu_hosts", "htcondor_execute_hosts"], self.workers),
            "htcondor_manager_host": "head",
            "htcondor_submit_hosts": ["head"],
        }
        self.records = {name: self._record(number, name) for number, name in enumerate(self.group_names)}
        getattr(self, f"_start_{target}")()
        self._write_files()

    def _record(self, number, name):
        roles = targets.roles_of(self.targets, self.group_names[name], {}.get)
        survey = surveys.host(number, roles, GPUS * ("gpu" in self.group_names[name]))
        return Record({**survey, "gpu_validate": {"xids": []}, "lease": False}, roles=roles)

    def _start_spark(self):
        addresses = {name: record.survey["address"] for name, record in self.records.items()}
        listed = [[addresses[name], "ready", 32, 0, GPUS, 0] for name in self.workers]
        self.survey("head")["spark.master"] = {"workers": listed, "secret": fingerprint(self.key, "secret")}
        context = self.planner().context("head", self.settings_of("head"))
        placed = {jars.name_of(jar): jar["checksum"] or "verified" for jar in jars.choose(context).all}
        sizes = {name: node._asdict() for name, node in Workers(context).nodes.items()}
        for record in self.records.values():
            record.survey["firewall"]["members"] = {"spark": addresses}
            record.survey["rapids"] |= {"placed": placed, "workers": sizes}

    def _start_htcondor(self):
        tokens = {kind: fingerprint(self.key, f"eyJ{kind}") + "\n" for kind in ("manager", "execute")}
        listed = [[name, "ready", 32, 0, 0, 0] for name in self.workers]
        self.survey("head")["htcondor.manager"] = {"machines": listed, "tokens": tokens}

    def _write_files(self):
        cluster = self.planner()
        for name, record in self.records.items():
            context = cluster.context(name, self.settings_of(name))
            planners = [found for found in map(layout.planner, record.roles) if hasattr(found, "cluster_needs")]
            record.needs = merged(*(planner.cluster_needs(name, context.settings) for planner in planners))
            request = merged(*(request_of(role, context) for role in record.roles))
            record.survey["managed"] = as_written(request, record.needs["managed"], self.key)

    def settings_of(self, name):
        options = layout.options(self.records[name].roles)
        return {option: self.settings.get(option, spec.get("default")) for option, spec in options.items()}

    def survey(self, name):
        return self.records[name].survey

    def planner(self):
        members = {}
        for name, groups in self.group_names.items():
            settings = dict.fromkeys(targets.of_host(self.targets, groups), self.settings_of(name))
            members[name] = Member(self.records[name], groups, settings, {})
        common = Context("", {}, {}, frozenset(), {name: self.survey(name) for name in members}, list(members))
        return ClusterPlanner(self.targets, self.groups, members, common, self.key)

    def differences(self):
        """For each host that enters a building play, its targets and their reasons."""
        return {name: plan.differences for name, plan in self.planner().plan().items() if plan.differences}
