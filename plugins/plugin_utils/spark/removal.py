"""What `spark_state: absent` takes away. The account, and the jobs' logs in its home, stay."""

from __future__ import annotations

from typing import Any

from ...module_utils.collectors.spark import CONF, LINK
from ...module_utils.schedulers.marks import mark_of
from .. import firewall
from ..planning import Context, merged
from .client import COMMANDS, PROFILE
from .daemons import unit_name


def removal(context: Context) -> dict[str, Any]:
    ours = {
        "absent_units": [unit_name("worker"), unit_name("master")],
        "absent_paths": [*COMMANDS.values(), PROFILE, LINK, mark_of("spark")],
        "absent_trees": [CONF, *context.survey["spark"]["trees"]],
    }
    return merged(ours, firewall.removal("spark"))
