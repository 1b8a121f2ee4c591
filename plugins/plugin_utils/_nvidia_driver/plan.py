"""Which NVIDIA driver a host needs, and the steps that lead there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ...module_utils._core.report import Change, Pending, Problem, Refusal
from ...module_utils._nvidia_driver.busy import named, require_idle
from ...module_utils._nvidia_driver.manager import EXPENDABLE
from ...module_utils._nvidia_driver.system import FABRIC_MANAGER, PERSISTENCED
from .._core.planning import Context, Needs, Plan, Settings
from .._gpu.pool import gpu_needs
from . import checks, runfile
from .host import Host
from .repositories import distribution, repositories
from .work import Work

NOTHING = {"install": False, "remove": False, "runfile": None, "reboot": False, "may_reboot": False, "usable": False}


def needs(settings: Settings) -> Needs:
    root, kernel = settings["gpufleet_host_root"], (settings["nvidia_driver_kernel"] or "").strip() or None
    if kernel and not re.fullmatch(r"\d[\w.+~-]*", kernel):
        cause = f"nvidia_driver_kernel is {kernel!r}, which is not a kernel's release."
        raise Refusal(Problem("inventory_value", cause, "Write it as `uname -r` prints it."))
    return {
        **gpu_needs(settings),
        "nvidia_driver": {"root": root, "kernel": kernel, "image": settings["gpufleet_image_build"]},
    }


def _absent(host: Host) -> bool:
    return bool(host.settings["nvidia_driver_state"] == "absent")


def topology(context: Context) -> dict[str, Any]:
    """Known from the survey alone, before any package source is asked."""
    host = Host(context)
    return {"is_first": not _absent(host) and not host.foreign and host.version is None and bool(host.gpus["pci_gpus"])}


def health(context: Context) -> Plan:
    """The role's plan tells of a reboot only at its end, and of some packages only once their sources are asked."""
    host = Host(context)
    needs_work = host.reboot or request(context, "inspect") is not None
    return Plan([Change("driver", host.version, "to be inspected")] if needs_work else [])


def _work(host: Host) -> Work:
    distribution(host.system)
    checks.require_gpu(host)
    work = Work(host)
    checks.require_one_source(host, work.driver)
    if host.offer and (obstacles := list(checks.obstacles(work))):
        raise Refusal(*obstacles)
    return work


def plan(context: Context) -> Plan:
    """Among the `values`, `usable` says that the GPUs are ready to be validated."""
    host = Host(context)
    if _absent(host):
        return _removal(host)
    if host.foreign:
        return _conclusion(host, _foreign(host))

    work = _work(host)
    installs = list(work.changes())
    if work.swaps:
        require_idle(host.processes)
    if installs and host.offer:
        work.transaction()
    values = {**NOTHING, "install": bool(installs), "runfile": _runfile(work)}
    warnings = [*work.wanted.warnings, *([] if installs else checks.cautions(work))]
    changes = [*installs, *_configuration(work)]
    facts, predictions = _versions(work.wanted.version), {"driver": bool(changes) and not host.works}
    return _conclusion(host, Plan(changes, warnings=warnings, facts=facts, values=values, predictions=predictions))


def _versions(version: str | None) -> dict[str, Any]:
    return {"versions": {"driver": version}} if version else {}


def _runfile(work: Work) -> dict[str, Any] | None:
    return runfile.artifact(work.host, work.wanted.version) if work.driver and work.host.source == "runfile" else None


def _foreign(host: Host) -> Plan:
    """Somebody else provides this driver, so nothing is ours to change."""
    wanted = host.wanted()
    if host.version and (wanted.version, wanted.flavor) != (host.version, host.flavor or wanted.flavor):
        cause = f"Driver {host.version} came from neither packages nor the runfile, so it cannot be replaced."
        raise Refusal(Problem("foreign_driver", cause, "Change it where it came from, or unset nvidia_driver_version."))
    return Plan(warnings=wanted.warnings, facts=_versions(host.version), values=dict(NOTHING))


def _daemons(work: Work) -> list[str]:
    return [PERSISTENCED, *[FABRIC_MANAGER] * work.wanted.fabric_manager]


def _configuration(work: Work) -> Iterator[Change]:
    host = work.host
    yield from (Change(*change) for change in host.found["to_configure"])
    yield from (Change(f"initramfs of {release}", "stale", "rebuilt") for release in host.found["stale_boot_images"])
    runs = host.live and not host.reboot and not work.driver and host.gpus["installed"]
    if runs and not host.works and not host.gpus["loaded"]:
        yield Change("loaded NVIDIA module", None, host.version)
    for name, state in host.found["daemons"].items():
        if name in _daemons(work) and not state["at_boot"].startswith("masked"):
            if state["at_boot"] == "disabled":
                yield Change(f"{name} at boot", "disabled", "enabled")
            if runs and not state["active"]:
                yield Change(name, "stopped", "running")


def _conclusion(host: Host, plan: Plan) -> Plan:
    """With nothing left to change, the driver works, or waits for a reboot, or the run fails."""
    if plan.values["install"]:
        return plan
    if host.reboot:
        obstacle = _against_reboot(host)
        plan.values.update(reboot=True, may_reboot=host.settings["gpufleet_reboot"] and not obstacle)
        # A reload or a reboot may yet follow, and a report cannot be taken back.
        if host.notes.get("final"):
            plan.pending.append(Pending("reboot", host.reboot.what, f"{host.reboot.reason}.{obstacle}"))
    elif host.live and not host.works and not plan.changes:
        raise Refusal(Problem(**host.gpus["problem"]))
    else:
        plan.values["usable"] = host.works
    return plan


def _against_reboot(host: Host) -> str:
    if host.notes.get("controller"):
        return " Ansible runs on this host, so gpufleet does not reboot it."
    names = named([*host.processes, *host.notes.get("users", ())])
    return f" gpufleet does not reboot it while these use the GPUs: {names}." if names else ""


def _to_remove(host: Host) -> list[str]:
    return sorted([*host.packages, *filter(EXPENDABLE.match, host.found["packages"])]) if host.packages else []


def _removal(host: Host) -> Plan:
    changes = [Change(*change) for change in host.found["to_remove"]]
    if host.packages or host.found["runfile"]:
        distribution(host.system)
        require_idle(host.processes)
        changes.insert(0, Change("NVIDIA driver", host.version or "incomplete", None))
    return Plan(changes, values={**NOTHING, "remove": True})


def request(context: Context, step: str) -> dict[str, Any] | None:
    """What a step of the module `nvidia_setup` is to do. None if there is nothing."""
    host = Host(context)
    common = {
        "root": host.settings["gpufleet_host_root"],
        "nvidia_smi": host.settings["gpufleet_nvidia_smi"],
        "manager": host.found["manager"],
        "live": host.live,
        "kernels": host.kernels,
        "version": host.version,
    }
    if step == "remove":
        transaction: dict[str, Any] = {
            "version": None,
            "install": {},
            "remove": _to_remove(host),
            "prefer": {},
            "reinstall": False,
        }
        return {**common, "transaction": transaction, "uninstall": host.found["runfile"], "repositories": {}}
    if _absent(host) or host.foreign:
        return None

    work = _work(host)
    if step == "configure":
        return {**common, "version": work.wanted.version, "daemons": _daemons(work)}
    common["repositories"] = repositories(host, work.driver, work.fabric_manager)
    if step == "inspect":
        return {**common, "paths": list(checks.SPACE_MIB)} if work.needs_offer else None
    if not any(work.changes()):
        return None
    return {
        **common,
        "transaction": work.transaction(),
        "kernels": work.kernels,
        "flavor": work.wanted.flavor,
        "swaps": work.swaps,
        "runfile": _runfile(work) if step == "download" else None,
    }
