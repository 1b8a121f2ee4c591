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
from .._core.rendering import render
from .pool import Pool

AT_START = "/etc/condor/config.d/50-gpufleet-start.conf"
TOKEN = "/etc/condor/tokens.d/gpufleet"
REREAD_UNIT = "gpufleet-htcondor-reread.service"

READ_AT_START = re.compile(
    r"NUM_CPUS|MEMORY|RESERVED_.*|NUM_SLOTS.*|SLOT_TYPE_.*|MACHINE_RESOURCE.*|GPU_DISCOVERY_EXTRA|BASE_CGROUP"
    r"|ENABLE_KERNEL_TUNING|EXECUTE|SPOOL|LOG|DAEMON_LIST|NETWORK_INTERFACE|SHARED_PORT_PORT",
    re.IGNORECASE,
)


def _text(value: str) -> str:
    """A ClassAd string that HTCondor's macro expansion leaves alone."""
    return json.dumps(value, ensure_ascii=False).replace("$", "$(DOLLAR)")


def _user_settings(pool: Pool, at_start: bool) -> list[tuple[str, str]]:
    """They follow ours in each file, so they win."""
    lines = []
    for name, value in pool.context.settings["htcondor_settings"].items():
        text = "" if value is None else as_text(name, value).strip()
        if not re.fullmatch(r"[\w.]+", str(name)) or re.search(r"[\r\n]|\\$", text):
            cause = f"htcondor_settings has {name!r}, whose name or value would spill into other settings."
            raise Refusal(Problem("inventory_htcondor_settings", cause, "Give each setting a value of one line."))
        if bool(READ_AT_START.fullmatch(str(name))) == at_start:
            lines.append((name, text))
    return lines


def _at_start(pool: Pool) -> str:
    context, (manager,) = pool.context, pool.hosts("manager")
    usable = [gpu["uuid"] for gpu in pool.gpus(context.host)]
    every = [gpu["uuid"] for gpu in context.survey["gpus"]["smi"]["gpus"]] if usable else []
    return render(
        "htcondor",
        "50-gpufleet-start.conf",
        kinds=pool.kinds,
        domain=TRUST_DOMAIN,
        manager_address=address_of(context, manager),
        address=address_of(context, context.host),
        gpus=every,
        offline_gpus=[uuid[:12] for uuid in every if uuid not in usable],
        settings=_user_settings(pool, at_start=True),
    )


def _readers(pool: Pool) -> list[tuple[str, IPv4Network]]:
    """The hosts that may read the queue. One that is outside the run stays."""
    members = dict(pool.context.survey["htcondor"]["members"])
    members |= {host: None if "htcondor" in s["leaving"] else s["address"] for host, s in pool.surveys.items()}
    # HTCondor 23.9 takes a single address, with /32 or without, to match every address.
    return [
        (quote(host, safe=""), IPv4Network(f"{members[host]}/31", strict=False))
        for host in sorted(filter(members.get, members))
    ]


def _any_time(pool: Pool) -> str:
    settings = pool.context.settings
    return render(
        "htcondor",
        "60-gpufleet.conf",
        kinds=pool.kinds,
        domain=TRUST_DOMAIN,
        readers=[] if pool.kinds == ["execute"] else _readers(pool),
        shared_filesystem=settings["htcondor_shared_filesystem"],
        queue=_text(settings["htcondor_queue"].strip()),
        name=_text(pool.context.host),
        settings=_user_settings(pool, at_start=False),
    )


def configuration(pool: Pool, tokens: Mapping[str, str]) -> dict[str, Any]:
    """Files and units for `service`."""
    token = tokens["manager" if "manager" in pool.kinds else "-".join(pool.kinds)]
    reread = render("htcondor", "reread.service", unit=UNIT)
    return {
        "files": [
            {"path": AT_START, "content": _at_start(pool)},
            {"path": ANY_TIME, "content": _any_time(pool)},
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
