"""What `spark_state: absent` takes away. The account, the jobs' logs and whatever others have added stay."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.drain_marks import mark_of
from ...module_utils._spark.collect import ENVIRONMENT_HOOK, LINK, unit_name
from .._core import firewall
from .._core.planning import Context, merged
from .client import COMMANDS, DEFAULTS, ENVIRONMENT, HADOOP_SITE, PROFILE
from .daemons import configuration_file
from .gpus import SCRIPT

KINDS = ("worker", "master")
UNITS = [*map(unit_name, KINDS)]
CONFIGURATION = [ENVIRONMENT, DEFAULTS, HADOOP_SITE, SCRIPT, *map(configuration_file, KINDS)]
FILES = [*COMMANDS.values(), PROFILE, LINK, mark_of("spark"), *CONFIGURATION]


def removal(context: Context) -> dict[str, Any]:
    trees = context.survey["spark"]["trees"]
    ours = {
        "absent_units": UNITS,
        "absent_paths": [*FILES, *(f"{tree}/{ENVIRONMENT_HOOK}" for tree in trees)],
        "absent_trees": trees,
    }
    return merged(ours, firewall.removal("spark"))
