"""The script through which Spark learns a host's GPUs."""

from __future__ import annotations

import shlex
from collections.abc import Iterable

from ...module_utils._core.files import MARK
from ...module_utils._core.report import Problem, Refusal
from ...module_utils._gpu.nvidia_smi import USUAL_PLACES
from .._core.planning import Needs, Settings, Survey

NO_MIG = "The RAPIDS plugin reads a GPU's address as a number, and MIG instances have only UUIDs."

_SCRIPT = """#!/bin/sh
# {mark}
# Tells Spark which GPUs it may use. Without a working GPU it fails, so that none is made up.
PATH="$PATH:{places}"
fail() {{
  echo "GPU discovery failed: $1" >&2
  exit 1
}}

listing=$(timeout 120 {nvidia_smi} -L 2>&1) || fail "nvidia-smi exited with status $?: $listing"
case $listing in
  *"UUID: MIG-"*) fail "MIG is on. {no_mig}" ;;
esac
addresses=$(printf '%s\\n' "$listing" | sed -n {left_out}-e 's/^GPU \\([0-9][0-9]*\\): .*/"\\1"/p' | paste -s -d , -)
[ -n "$addresses" ] || fail "nvidia-smi lists no usable GPU: $listing"
echo "{{\\"name\\":\\"gpu\\",\\"addresses\\":[$addresses]}}"
"""


def needs(settings: Settings) -> Needs:
    return {"gpus": {"executable": settings["gpufleet_nvidia_smi"], "root": settings["gpufleet_host_root"]}}


def script(nvidia_smi: str | None, unfit: Iterable[str] = ()) -> str:
    """`unfit` are UUIDs to leave out. Fit ones are not listed, since a stopped cloud machine comes back with others."""
    return _SCRIPT.format(
        mark=MARK,
        places=":".join(USUAL_PLACES),
        nvidia_smi=shlex.quote(nvidia_smi or "nvidia-smi"),
        no_mig=NO_MIG,
        left_out="".join(f"-e {shlex.quote(f'/{uuid}/d')} " for uuid in unfit),
    )


def listed(survey: Survey) -> list[Survey]:
    return list((survey["gpus"]["smi"] or {}).get("gpus", ()))


def refuse_mig(survey: Survey) -> None:
    if split := [str(gpu["index"]) for gpu in listed(survey) if gpu["mig_enabled"]]:
        remedy = "Turn MIG off with `nvidia-smi -mig 0`, or take the host out of the group gpu."
        raise Refusal(Problem("mig_enabled", f"MIG is on for GPU {', '.join(split)}. {NO_MIG}", remedy))
