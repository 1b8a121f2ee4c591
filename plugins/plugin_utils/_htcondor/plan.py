"""What a host of an HTCondor pool needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...module_utils._core.drain_marks import mark_of
from ...module_utils._core.report import Change, Pending, Problem, Refusal
from ...module_utils._core.systemd import UNITS, drop_in_path
from ...module_utils._gpu.readiness import readiness
from ...module_utils._htcondor.collect import ANY_TIME, EXAMPLE, LAST_FILE, PACKAGE, VENDOR_KEY
from ...module_utils._htcondor.scheduler import CLOSED, PROOF_USER, UNIT
from .._core.health import registration
from .._core.planning import Context, Needs, Plan, Settings, Survey, merged, require_whole_removal
from .._gpu.pool import gpu_needs
from . import accounts, commands, configuration, package
from .pool import Pool

TOKEN_VALUE = r"^eyJ\S+"


def needs(settings: Settings) -> Needs:
    names = list(accounts.listed(settings))
    shared = [settings["htcondor_work_dir"], *(f"~{name}" for name in names)]
    return {
        "htcondor": {"examples": names},
        "folders": {"paths": shared if settings["htcondor_shared_filesystem"] else []},
        "accounts": {"names": [PROOF_USER, *names]},
        **gpu_needs(settings),
    }


def _refuse_what_cannot_work(pool: Pool) -> None:
    context = pool.context
    if not pool.hosts("submit"):
        remedy = "Put a host in htcondor_submit. It may be the manager."
        raise Refusal(Problem("inventory_head_count", "The pool has no submit host.", remedy))
    found = context.survey["gpus"]
    offers = context.host in pool.hosts("gpu") and "execute" in pool.kinds
    comes_later = context.predicted.get("driver") or context.settings["gpufleet_image_build"]
    if offers and found["problem"] and not readiness(found).reboot and not comes_later:
        raise Refusal(Problem(**found["problem"]))
    _require_shared_folders(pool)


def _require_shared_folders(pool: Pool) -> None:
    """One host may have a shared folder on its own disk, since it may export it. Two cannot."""
    context, users = pool.context, [*pool.hosts("submit"), *pool.hosts("execute")]
    for path in [path for path, is_local in context.survey["folders"].items() if is_local and context.host in users]:
        others = (host for host in users if host != context.host)
        if other := next((host for host in others if context.peers.get(host, {}).get("folders", {}).get(path)), None):
            cause = f"htcondor_shared_filesystem is true, but {context.host} and {other} each have their own {path}."
            remedy = "Mount one file system there on the submit and execute hosts, or set it to false."
            raise Refusal(Problem("filesystem_not_shared", cause, remedy))


def _removal(pool: Pool) -> Plan:
    context, found = pool.context, pool.context.survey["htcondor"]
    if "manager" in pool.kinds:
        require_whole_removal(context, "htcondor", "manager", [*pool.hosts("submit"), *pool.hosts("execute")])
    if found["busy"] and "submit" in pool.kinds and not context.settings["gpufleet_restart"]:
        reason = "it is to be removed, but jobs submitted here are running. Wait, or set gpufleet_restart=true."
        return Plan(pending=[Pending("restart", UNIT, reason)], values={"remove": False})
    changes = [Change("htcondor", found["version"], None)] if found["version"] else []
    return Plan(changes, values={"remove": True, "package": PACKAGE, "executes": "execute" in pool.kinds})


def _package(pool: Pool, plan: Plan) -> None:
    found, wanted = pool.context.survey["htcondor"], package.wanted_version(pool)
    plan.values["package"] = None
    if package.is_installed(pool) and not found["damaged"]:
        plan.facts["versions"] = {"htcondor": found["version"]}
    elif found["busy"] and not pool.context.settings["gpufleet_restart"]:
        reason = f"HTCondor {wanted} waits for the running jobs. Run again when idle, or set gpufleet_restart=true."
        plan.pending.append(Pending("restart", UNIT, reason))
    else:
        plan.values["package"] = {**package.installation(pool), "reinstall": package.is_installed(pool)}
        before = f"{found['version']}, incomplete" if found["damaged"] else found["version"]
        plan.changes.append(Change("htcondor", before, wanted or "installed"))


def _users(pool: Pool, plan: Plan) -> None:
    survey = pool.context.survey
    create, plan.warnings = accounts.missing_here(pool)
    new_proof_user = survey["accounts"][PROOF_USER] is None
    unseeded = [name for name in accounts.listed(pool.context.settings) if name not in survey["htcondor"]["seeded"]]
    unseeded = unseeded if "submit" in pool.kinds else []
    plan.changes += [Change(f"user {item['name']}", None, str(item["uid"])) for item in create]
    plan.changes += [Change(f"user {PROOF_USER}", None, "present")] if new_proof_user else []
    plan.changes += [Change(f"~{name}/{EXAMPLE}", None, "written") for name in unseeded]
    example = {
        "folders": {name: f"{accounts.home_of(pool, name)}/{EXAMPLE}" for name in unseeded},
        "files": commands.example(bool(set(pool.hosts("gpu")) & set(pool.hosts("execute")))) if unseeded else {},
        "last": LAST_FILE,
    }
    plan.values |= {"accounts": create, "proof_user": PROOF_USER, "new_proof_user": new_proof_user, "example": example}


def topology(context: Context) -> dict[str, Any]:
    pool = Pool(context)
    return {"executes": "execute" in pool.kinds, "gpu_count": len(pool.gpus(context.host))}


def plan(context: Context) -> Plan:
    pool = Pool(context)
    if context.settings["htcondor_state"] == "absent":
        return _removal(pool)
    _refuse_what_cannot_work(pool)
    configuration.configuration(pool, defaultdict(str))  # Refuses bad settings early.
    planned = Plan()
    _package(pool, planned)
    _users(pool, planned)
    planned.values |= topology(context)
    serving = planned.values["executes"] and not context.survey["htcondor"]["drained"]
    planned.values["offer"] = {context.host: planned.values["gpu_count"]} if serving else {}
    return planned


def _work_folders(settings: Settings) -> list[dict[str, Any]]:
    parent, private = settings["htcondor_work_dir"], {"mode": "0700", "only_create": True}
    return [{"path": f"{parent}/{name}", "owner": name, **private} for name in accounts.listed(settings)]


def service(context: Context, secrets: Mapping[str, str]) -> dict[str, Any]:
    pool, settings = Pool(context), context.settings
    if settings["htcondor_state"] == "absent":
        ours = [configuration.AT_START, ANY_TIME, configuration.TOKEN, CLOSED, mark_of("htcondor")]
        ours.append(f"{UNITS}/multi-user.target.wants/{UNIT}")  # apt leaves it, leading nowhere.
        return {
            "absent_units": [configuration.REREAD_UNIT],
            "absent_paths": [*ours, *commands.COMMANDS, *package.FILES, VENDOR_KEY, drop_in_path(UNIT)],
            "absent_files": [item["path"] for item in commands.library()],
        }
    return merged(
        {"directories": _work_folders(settings)},
        package.sources(pool) if package.is_installed(pool) else {},
        commands.commands(),
        configuration.configuration(pool, secrets),
    )


def cluster_needs(host: str, settings: Settings) -> Needs:
    paths = [configuration.AT_START, ANY_TIME, configuration.TOKEN, *commands.COMMANDS, *package.FILES]
    paths += [file["path"] for file in (*commands.library(), *_work_folders(settings))]
    files = {"paths": paths, "units": [UNIT, configuration.REREAD_UNIT], "secrets": [TOKEN_VALUE]}
    return {"managed": files, **({"htcondor.manager": {}} if host == settings["htcondor_manager_host"] else {})}


def _of_manager(context: Context) -> Survey:
    found: Survey = context.peers.get(context.settings["htcondor_manager_host"], {}).get("htcondor.manager", {})
    return found


def managed(context: Context) -> dict[str, Any]:
    return service(context, _of_manager(context).get("tokens") or defaultdict(lambda: "not known yet"))


def health(context: Context) -> Plan:
    values = topology(context)
    serving = values["executes"] and not context.survey["htcondor"]["drained"]
    gpus = values["gpu_count"] if serving else None
    return registration(context, _of_manager(context).get("machines"), context.host, gpus)
