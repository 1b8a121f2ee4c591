"""Who is in the group that can read the secret. gpufleet takes out only those whom `spark_users` once named."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Change, Problem
from ...module_utils._spark.collect import GRANTED, USER
from .._core.planning import Context, Plan
from .._core.rendering import render


def plan(context: Context, wanted: list[str]) -> Plan:
    """Among the `values`, `membership` holds arguments of `gpasswd`, and `record` those of `service`."""
    accounts, found = context.survey["accounts"], context.survey["spark"]
    granted = sorted({name for name in wanted if accounts[name] and name != USER})
    joining = [name for name in granted if USER not in accounts[name]["groups"]]
    others = [name for name in found["members"] if name not in granted and name != USER]
    revoked = [name for name in others if name in found["granted"]]

    changes = [Change(f"groups of {name}", None, USER) for name in joining]
    changes += [Change(f"groups of {name}", USER, None) for name in revoked]
    if granted != found["granted"]:
        changes.append(Change(GRANTED, ", ".join(found["granted"]) or None, ", ".join(granted) or None))
    text = render("spark", "users", names=granted)
    record: dict[str, Any] = {"files": [{"path": GRANTED, "content": text}]} if granted else {"absent_paths": [GRANTED]}
    membership = [*(["--add", name, USER] for name in joining), *(["--delete", name, USER] for name in revoked)]

    warnings = []
    if strangers := ", ".join(name for name in others if name not in revoked):
        cause = f"These accounts can read Spark's secret, but spark_users does not name them: {strangers}."
        remedy = f"Add them to spark_users, or run `gpasswd --delete NAME {USER}` on the host."
        warnings.append(Problem("unlisted_members", cause, remedy))
    return Plan(changes, warnings=warnings, values={"membership": membership, "record": record})
