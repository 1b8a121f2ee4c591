"""Decides every write, and every reason to refuse, before the first is sent."""

from typing import Any, Iterator, Mapping, Sequence

from .._core.report import Problem, Refusal
from .._yarn_gpu import rules
from .._yarn_gpu.site import Site
from . import cgroups
from .cluster import Configuration, Entity, Yarn, hostname, is_on
from .groups import GpuHost, Groups
from .writes import Stage

Host = Mapping[str, Any]
"""An item of the module's `hosts`."""

SCHEDULER_XML = (
    "resourcemanager_capacity_scheduler_configuration",
    "resourcemanager_capacity_scheduler_config_safety_valve",
)


def _roles(yarn: Yarn, hosts: Sequence[Host]) -> "dict[str, Entity]":
    """Each host's NodeManager, by the host's name in the inventory."""
    roles: dict[str, Entity] = {}
    taken: dict[str, str] = {}
    problems: list[Problem] = []
    for host in hosts:
        try:
            role = roles[host["name"]] = yarn.nodemanager_of(host["name"], host["aliases"] or [host["name"]])
        except Refusal as refusal:
            problems += refusal.problems
            continue
        if taken.setdefault(role["name"], host["name"]) != host["name"]:
            cause = "{} and {} are both {} in Cloudera Manager.".format(
                taken[role["name"]], host["name"], hostname(role)
            )
            problems.append(Problem("inventory_cm_host", cause, "List each host once, or set cdp_gpu_hostname."))
    if problems:
        raise Refusal(*problems)
    return roles


def _calculator(full_view: Sequence[Entity]) -> "str | None":
    in_force = {item["name"]: item.get("value") or item.get("default") for item in full_view}
    if SCHEDULER_XML[0] not in in_force:
        cause = f"This Cloudera Manager has no setting {SCHEDULER_XML[0]}, so the calculator cannot be checked."
        raise Refusal(Problem("cm_key_missing", cause, "GPU scheduling needs Cloudera Runtime 7.1.3 or later."))
    found = None
    for name in SCHEDULER_XML:
        text = (in_force.get(name) or "").strip()
        whole = text if "<configuration" in text else f"<configuration>{text}</configuration>"
        found = Site(name, whole.encode()).value(rules.CALCULATOR) or found
    return found


class Plan:
    def __init__(self, yarn: Yarn, hosts: Sequence[Host], accept_nobody: bool) -> None:
        self._yarn, roles = yarn, _roles(yarn, hosts)
        joining = [host for host in hosts if host["gpus"] and host["state"] == "present"]
        leaving = [roles[host["name"]] for host in hosts if host["state"] == "absent"]
        self.config = config = Configuration(yarn, [*(roles[host["name"]] for host in joining), *leaving])
        self.warnings: list[Problem] = []
        # Once YARN uses cgroups, it does so on every NodeManager.
        bound = joining if cgroups.service_has(config, "yarn_service_cgroups") or not joining else hosts
        on_v2 = [host for host in bound if not host["cgroup_v1"]]
        problems = [rules.no_cgroup_v1(host["name"]) for host in on_v2 if not host["may_reboot"]]
        if joining:
            problems += self._obstacles(accept_nobody)
            self._warn_of_unseen(roles)
        if problems:
            raise Refusal(*problems)

        groups = Groups(yarn, config)
        for role in leaving:
            groups.release(role)
        gpu_roles = [roles[host["name"]] for host in joining]
        self.newcomers = [role["name"] for role in gpu_roles if not is_on(groups.in_force("gpu_enabled", role))]
        for host in joining:
            groups.admit(GpuHost(roles[host["name"]], host["nvidia_smi"]))
        self.warnings += groups.warnings
        gpus_left = groups.any_gpus_left()
        # Even a run of CPU hosts alone must see to them, since a new one without cgroups keeps YARN from starting.
        hosts_bound = joining or (gpus_left and cgroups.service_has(config, "yarn_service_cgroups"))
        self.stages: list[Stage] = [
            *(cgroups.enable_on_hosts(yarn, config) if hosts_bound else []),
            *(cgroups.enable_in_service(yarn, config) if joining else []),
            *groups.stages(tidy=bool(leaving)),
            *(cgroups.restore(yarn, config) if leaving and not gpus_left else []),
        ]
        self.to_switch = [host["name"] for host in on_v2]
        self.gpu_roles = [roles[host["name"]]["name"] for host in joining if not host["drained"]]
        self.expected = {
            hostname(role): rules.offered(groups.in_force("gpu_plugin_allowed_devices", role), host["gpus"])
            for host, role in zip(joining, gpu_roles)
            if not host["drained"] and in_service(role)
        }

    def _obstacles(self, accept_nobody: bool) -> Iterator[Problem]:
        config = self.config
        if not self._yarn.sparks:
            cause = f"The cluster {self._yarn.cluster} has no Spark 3 service."
            yield Problem("cm_no_spark3", cause, "Install the CDS 3 parcel and add the service, then run again.")
        if not (config.kerberos or accept_nobody or cgroups.service_has(config, "yarn_service_lce_always")):
            yield rules.runs_as_nobody("nobody", "cdp_gpu_accept_nobody")
        for full_view in config.resourcemanagers:
            classes = [item for item in full_view if item.get("relatedName") == rules.SCHEDULER]
            scheduler = next((item.get("value") or item.get("default") for item in classes), None)
            if not rules.is_capacity_scheduler(scheduler):
                self.warnings.append(rules.other_scheduler(str(scheduler)))
            elif _calculator(full_view) != rules.DOMINANT:
                # Queue Manager may own that XML, so it is not ours to rewrite.
                cause = "The capacity scheduler counts only memory, and so would not start once GPUs are declared."
                remedy = f"Set {rules.CALCULATOR} to {rules.DOMINANT} in the ResourceManager's scheduler configuration."
                yield Problem("calculator", cause, remedy)

    def _warn_of_unseen(self, roles: Mapping[str, Entity]) -> None:
        unseen = set(self._yarn.nodemanagers) - set(map(hostname, roles.values()))
        if unseen and not cgroups.service_has(self.config, "yarn_service_cgroups"):
            cause = f"YARN will use cgroups on {len(unseen)} NodeManagers outside this run, such as {min(unseen)}."
            remedy = "They need cgroup v1 too. Put them in the run as CPU hosts to have that checked."
            self.warnings.append(Problem("cgroups_unchecked", cause, remedy))


def in_service(role: Entity) -> bool:
    """False for a role that an admin has taken out."""
    return role.get("commissionState", "COMMISSIONED") == "COMMISSIONED" and not role.get("maintenanceMode")
