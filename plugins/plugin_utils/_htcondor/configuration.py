"""HTCondor's configuration, in two files: what the daemons read only as they start, and what they can reread."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from ipaddress import IPv4Network
from typing import Any
from urllib.parse import quote

from ...module_utils._core.files import MARK
from ...module_utils._core.report import Problem, Refusal
from ...module_utils._htcondor.collect import ANY_TIME, WORK
from ...module_utils._htcondor.scheduler import UNIT
from ...module_utils._htcondor.tokens import TRUST_DOMAIN
from .._core.network import address_of
from .._core.properties import as_text
from .pool import Pool

AT_START = "/etc/condor/config.d/50-gpufleet-start.conf"
TOKEN = "/etc/condor/tokens.d/gpufleet"
REREAD_UNIT = "gpufleet-htcondor-reread.service"

# Each role resets who may write, and only the submit role lets users in, so it must come last.
ROLES = {"manager": "get_htcondor_central_manager", "execute": "get_htcondor_execute", "submit": "get_htcondor_submit"}
READ_AT_START = re.compile(
    r"NUM_CPUS|MEMORY|RESERVED_.*|NUM_SLOTS.*|SLOT_TYPE_.*|MACHINE_RESOURCE.*|GPU_DISCOVERY_EXTRA|BASE_CGROUP"
    r"|ENABLE_KERNEL_TUNING|EXECUTE|SPOOL|LOG|DAEMON_LIST|NETWORK_INTERFACE|SHARED_PORT_PORT",
    re.IGNORECASE,
)
# HTCondor's own pace suits pools of thousands; a student expects a job to start within seconds.
MANAGER_PACE = {"NEGOTIATOR_INTERVAL": 20, "NEGOTIATOR_CYCLE_DELAY": 2, "NEGOTIATOR_MIN_INTERVAL": 2}


def _text(value: str) -> str:
    """A ClassAd string that HTCondor's macro expansion leaves alone."""
    return json.dumps(value, ensure_ascii=False).replace("$", "$(DOLLAR)")


def _lines(settings: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, value in settings.items():
        text = "" if value is None else as_text(name, value).strip()
        if not re.fullmatch(r"[\w.]+", str(name)) or re.search(r"[\r\n]|\\$", text):
            cause = f"htcondor_settings has {name!r}, whose name or value would spill into other settings."
            raise Refusal(Problem("inventory_htcondor_settings", cause, "Give each setting a value of one line."))
        lines.append(f"{name} = {text}")
    return lines


def _gpu_lines(pool: Pool) -> list[str]:
    usable = [gpu["uuid"] for gpu in pool.gpus(pool.context.host)]
    if not usable:
        return ["STARTD_DETECT_GPUS ="]
    every = [gpu["uuid"] for gpu in pool.context.survey["gpus"]["smi"]["gpus"]]
    broken = ", ".join(uuid[:12] for uuid in every if uuid not in usable)
    return [
        f"# Found at the start only, so another set means a restart: {' '.join(every)}",
        "use feature : GPUs",
        *([f"OFFLINE_MACHINE_RESOURCE_GPUs = {broken}"] if broken else []),
    ]


def _at_start(pool: Pool) -> list[str]:
    context, (manager,) = pool.context, pool.hosts("manager")
    return [
        f"CONDOR_HOST = {address_of(context, manager)}",
        *(f"use role : {role}" for kind, role in ROLES.items() if kind in pool.kinds),
        f"TRUST_DOMAIN = {TRUST_DOMAIN}",
        f"NETWORK_INTERFACE = {address_of(context, context.host)}",
        "BIND_ALL_INTERFACES = false",
        f"UID_DOMAIN = {TRUST_DOMAIN}",
        "TRUST_UID_DOMAIN = true",
        *(["use feature : PartitionableSlot", *_gpu_lines(pool)] if "execute" in pool.kinds else []),
    ]


def _readers(pool: Pool) -> list[str]:
    """By HTCondor's default anybody may read the queue, with each job's arguments and environment.

    Users have no token, so the manager and the submit hosts know them by their hosts' addresses. The lines are also
    the record of those hosts, so that one which is outside a run stays.
    """
    lines = [
        "ALLOW_READ = *@$(TRUST_DOMAIN) *@$(UID_DOMAIN)",
        "DENY_WRITE = CONDOR_ANONYMOUS_USER*/* unauthenticated@*",  # Whoever may write may read.
    ]
    if pool.kinds == ["execute"]:
        return lines
    members = dict(pool.context.survey["htcondor"]["members"])
    members |= {host: None if "htcondor" in s["leaving"] else s["address"] for host, s in pool.surveys.items()}
    for host in sorted(filter(members.get, members)):
        # HTCondor 23.9 takes a single address, with /32 or without, to match every address.
        pair = IPv4Network(f"{members[host]}/31", strict=False)
        lines += [f"# {quote(host, safe='')}", f"ALLOW_READ = $(ALLOW_READ) {pair}"]
    return lines


def _any_time(pool: Pool) -> dict[str, Any]:
    settings = pool.context.settings
    ours: dict[str, Any] = {
        "FILESYSTEM_DOMAIN": TRUST_DOMAIN if settings["htcondor_shared_filesystem"] else "$(FULL_HOSTNAME)"
    }
    if "manager" in pool.kinds:
        ours |= MANAGER_PACE
    if "execute" in pool.kinds:
        ours |= {
            "UPDATE_INTERVAL": 30,  # A manager that has restarted knows no machine until that machine's next update.
            "MTYPE": _text(settings["htcondor_queue"].strip()),
            "GpufleetHost": _text(pool.context.host),
            "STARTD_ATTRS": "$(STARTD_ATTRS) MTYPE GpufleetHost",
        }
    return ours


def configuration(pool: Pool, tokens: Mapping[str, str]) -> dict[str, Any]:
    """Files and units for `service`. The user's settings follow ours, so they win."""
    theirs = pool.context.settings["htcondor_settings"]
    early = {name: value for name, value in theirs.items() if READ_AT_START.fullmatch(str(name))}
    late = {name: value for name, value in theirs.items() if name not in early}
    texts = {
        AT_START: _at_start(pool) + _lines(early),
        ANY_TIME: _readers(pool) + _lines(_any_time(pool)) + _lines(late),
    }
    token = tokens["manager" if "manager" in pool.kinds else "-".join(pool.kinds)]
    reread = f"""# {MARK}
[Unit]
Description=Make HTCondor reread its configuration
After={UNIT}
PartOf={UNIT}

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/true
ExecReload=/bin/systemctl reload {UNIT}

[Install]
WantedBy={UNIT}
"""
    return {
        "files": [
            *({"path": path, "content": "\n".join([f"# {MARK}", *lines, ""])} for path, lines in texts.items()),
            {"path": TOKEN, "secret_content": f"# {MARK}\n{token}", "mode": "0600"},
        ],
        "units": [
            {
                "name": UNIT,
                "content": f"# {MARK}\n",
                "drop_in": True,
                "watches": [AT_START],
                "idle_without": list(WORK),
            },
            {"name": REREAD_UNIT, "content": reread, "watches": [ANY_TIME, TOKEN], "reload": True},
        ],
    }
