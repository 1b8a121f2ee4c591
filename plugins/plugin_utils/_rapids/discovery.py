"""The script through which Spark learns a host's GPUs."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils._core.report import Problem, Refusal
from ...module_utils._gpu.nvidia_smi import USUAL_PLACES
from .._core.planning import Survey
from .._core.rendering import render

NO_MIG = "The RAPIDS plugin reads a GPU's address as a number, and MIG instances have only UUIDs."


def script(nvidia_smi: str | None, unfit: Iterable[str] = ()) -> str:
    """`unfit` are UUIDs to leave out. Fit ones are not listed, since a stopped cloud machine comes back with others."""
    program = nvidia_smi or "nvidia-smi"
    return render("rapids", "discover-gpus.sh", places=USUAL_PLACES, nvidia_smi=program, no_mig=NO_MIG, unfit=unfit)


def listed(survey: Survey) -> list[Survey]:
    return list((survey["gpus"]["smi"] or {}).get("gpus", ()))


def refuse_mig(survey: Survey) -> None:
    if split := [str(gpu["index"]) for gpu in listed(survey) if gpu["mig_enabled"]]:
        remedy = "Turn MIG off with `nvidia-smi -mig 0`, or take the host out of the group gpu."
        raise Refusal(Problem("mig_enabled", f"MIG is on for GPU {', '.join(split)}. {NO_MIG}", remedy))
