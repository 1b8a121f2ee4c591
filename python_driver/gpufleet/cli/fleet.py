"""The commands that work on an inventory's hosts."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import click

from .. import _collection
from ..fleet import Fleet
from ..results import Problem, Result
from .common import Session, completing, fail, fleet_options, limit_option, target_option

_role_option = click.option(
    "--role", metavar="ROLE", shell_complete=completing(_collection.roles), help="Only this role, on every host."
)
_reboot_option = click.option("--reboot", is_flag=True, help="Reboot hosts that need it.")
_restart_option = click.option("--restart", is_flag=True, help="Restart daemons even while they run jobs.")
_break_lock_option = click.option("--break-lock", is_flag=True, help="Take over hosts that another run holds.")


def _session(options: dict[str, Any], *shared: str) -> Session:
    """Each of the options named in `shared` that is given sets the variable `gpufleet_NAME`."""
    values = {f"gpufleet_{name}": options.pop(name) for name in shared}
    given = {name: value for name, value in values.items() if value is not None and value is not False}
    return Session(**options, variables=given)


@click.command(
    epilog="""\b
Examples:
  gpufleet apply -i lab
  gpufleet apply -i lab --target gpu --limit node7 --reboot
  gpufleet apply -i lab --role jdk -e jdk_version=17"""
)
@target_option
@_role_option
@limit_option
@_reboot_option
@_restart_option
@click.option("--no-prove", is_flag=True, help="Leave out the closing job.")
@_break_lock_option
@fleet_options
def apply(target: str | None, role: str | None, limit: str | None, no_prove: bool, **options: Any) -> None:
    """Build the cluster and prove that it works."""
    session = _session(options, "reboot", "restart", "break_lock")
    session.finish(session.run(Fleet.apply, target, role=role, limit=limit, prove=not no_prove))


@click.command(
    epilog="""\b
Examples:
  gpufleet plan -i lab
  gpufleet plan -i lab -e cuda_version=12.8
  gpufleet plan -i lab >plan.txt 2>&1 || mail -s drift root <plan.txt"""
)
@target_option
@_role_option
@limit_option
@fleet_options
def plan(target: str | None, role: str | None, limit: str | None, **options: Any) -> None:
    """Show what apply would change. Exits 4 if anything would."""
    session = Session(**options)
    session.finish(session.run(Fleet.plan, target, role=role, limit=limit))


@click.command(
    epilog="""\b
Examples:
  gpufleet upgrade -i lab --dry-run          after moving a pin in the inventory
  gpufleet upgrade -i lab --batch 4 --reboot
  gpufleet upgrade -i lab --drain-seconds 86400"""
)
@target_option
@limit_option
@click.option("--batch", "upgrade_batch", type=click.IntRange(1), metavar="N", help="Nodes out at a time. Default: 1.")
@click.option("--drain-seconds", type=click.IntRange(0), metavar="N", help="The wait for a node's jobs. Default: 3600.")
@click.option("--kill", "drain_kill", is_flag=True, help="End the jobs that still run then.")
@_reboot_option
@_restart_option
@_break_lock_option
@click.option("--dry-run", is_flag=True, help="Only show what would move. Exits 4 if anything would.")
@fleet_options
def upgrade(target: str | None, limit: str | None, dry_run: bool, **options: Any) -> None:
    """Move a busy cluster to newly pinned driver, CUDA or JDK versions."""
    session = _session(options, "upgrade_batch", "drain_seconds", "drain_kill", "reboot", "restart", "break_lock")
    session.finish(session.run(Fleet.upgrade, target, limit=limit, dry_run=dry_run))


def _output_file(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    if path and not os.access(path.parent, os.W_OK):
        raise click.BadParameter(f"{path.parent} is not a folder that you can write to.")
    return path


_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command(
    epilog="""\b
Examples:
  gpufleet check                      this machine's GPUs
  gpufleet check -i lab --gpu-count 8
  gpufleet check -i lab --html gpus.html --prometheus /var/lib/node_exporter/gpufleet.prom"""
)
@target_option
@limit_option
@click.option("--gpu-count", type=click.IntRange(0), metavar="N", help="Fail a host with another number of GPUs.")
@click.option("--html", type=_FILE, callback=_output_file, help="Also write one self-contained page.")
@click.option("--prometheus", type=_FILE, callback=_output_file, help="Also write metrics as Prometheus text.")
@fleet_options
def check(
    target: str | None,
    limit: str | None,
    gpu_count: int | None,
    html: Path | None,
    prometheus: Path | None,
    **options: Any,
) -> None:
    """Validate and measure every GPU, and flag the odd ones out."""
    from .. import export

    session = Session(**options, variables={} if gpu_count is None else {"gpu_validate_gpu_count": gpu_count})

    def write_files(result: Result) -> None:
        for path, render in ((prometheus, export.prometheus), (html, export.html)):
            if path:
                try:
                    export.write(path, render(result))
                except OSError as error:
                    fail(session.as_json, 1, Problem("file_unwritable", f"{path} cannot be written: {error.strerror}."))

    result = Result("check", problems=(Problem("check_unfinished", "The check did not run to its end."),))
    try:
        result = session.run(Fleet.check, target, limit=limit)
    finally:  # Overwrite an earlier check's reports, which would still show success.
        write_files(result)
    session.finish(result)


@click.command(
    epilog="""\b
Examples:
  gpufleet status -i lab
  gpufleet status -i lab --target htcondor --json"""
)
@target_option
@limit_option
@fleet_options
def status(target: str | None, limit: str | None, **options: Any) -> None:
    """Show each scheduler's nodes, free GPUs and jobs."""
    session = Session(**options)
    session.finish(session.run(Fleet.status, target, limit=limit))


COMMANDS = [plan, apply, upgrade, check, status]
