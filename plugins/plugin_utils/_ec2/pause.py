"""`stop` and `start`, which keep the disks."""

from __future__ import annotations

from ...module_utils._core.report import Refusal
from . import power
from .boot import Boot
from .cluster import ACTIVE, Instance
from .hosts import why_empty
from .run import Run


def _present(run: Run) -> list[Instance]:
    """Refuses if there are no instances, so that a `stop` in the wrong region does not look like a success."""
    if instances := run.account.instances():
        return instances
    raise Refusal(why_empty(run.account, instances))


def stop(run: Run) -> None:
    with run.alone():
        active = [instance for instance in _present(run) if instance.state in ACTIVE]
        spot = [instance for instance in active if instance.spot and instance.node]
        others = [instance for instance in active if instance not in spot]
        reason = "Spot instances cannot be stopped, so these would be terminated, with their disks"
        run.need_consent(reason, [instance.label for instance in spot])
        if not run.dry:
            power.terminate(run.account, power.ids_of(spot))
            power.stop(run.account, others)
        run.changes += [*power.transitions(spot, None), *power.transitions(others, "stopped")]
    if spot:
        run.notes.append("`gpufleet up` starts the cluster again, with new spot instances.")


def start(run: Run) -> None:
    boot = Boot.read(run.settings)
    with run.alone():
        present = _present(run)
        asleep = [instance for instance in present if instance.state not in ACTIVE]
        if not run.dry:
            power.start(run.account, asleep)
        run.changes += power.transitions(asleep, "running")
        running = [] if run.dry else power.wait(run.account, power.ids_of(present), "running")
    run.open_up(running, boot)
