"""Names the cause where a module could not even start, or died without a report."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.report import Problem, result

# Ansible unpacks each module into a temporary folder on the host.
FULL_DISK = ("No space left on device", "No usable temporary directory", "Disk quota exceeded")


def explained(outcome: dict[str, Any]) -> dict[str, Any]:
    if not outcome.get("failed") or "gpufleet" in outcome:
        return outcome
    said = "\n".join(str(outcome.get(key, "")) for key in ("msg", "stderr", "module_stdout", "module_stderr"))
    for line in said.splitlines():
        if any(words in line for words in FULL_DISK):
            cause = f"A disk of this host is full: {line.strip()[-300:]}."
            return result(problems=[Problem("disk_full", cause, "Free some space. `df -h` shows where.")])
    return outcome


def problems_of(failure: dict[str, Any], code: str) -> list[Problem]:
    """From a failed task's result, or that of its first failed item. One without a report gets `code`."""
    failure = next((item for item in failure.get("results", ()) if item.get("failed")), failure)
    reported = [Problem(**item) for item in failure.get("gpufleet", {}).get("problems", ())]
    return reported or [Problem(code, str(failure.get("msg", "A step failed.")), "See that step above.")]
