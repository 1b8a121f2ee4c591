"""The commands that need no inventory."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from .. import _collection, _resolve
from ..fleet import Fleet
from ..results import FORMAT, Problem
from .common import F, Session, completing, fail, handling_errors, json_option, print_json

_PARTS = ("driver", "cuda", "jdk", "spark", "rapids", "xgboost")
_SHOWN = (
    *("driver", "kernel_module", "fabric_manager", "cuda", "cuda_url", "max_gcc"),
    *("jdk", "spark", "scala", "hadoop", "rapids", "xgboost"),
)


def _demo_targets() -> list[str]:
    from .. import demo

    return demo.targets()


@click.command(
    epilog="""\b
Examples:
  gpufleet demo
  gpufleet demo htcondor
  gpufleet demo --remove"""
)
@click.argument("target", required=False, shell_complete=completing(_demo_targets))
@click.option("--remove", is_flag=True, help="Remove all that the demos made.")
@json_option
def demo(target: str | None, remove: bool, as_json: bool) -> None:
    """Build a cluster in local containers and run a job on it."""
    import logging

    from .. import demo
    from ..lab import LabError

    logger = logging.getLogger("gpufleet.lab")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    with handling_errors(as_json):
        try:
            if remove:
                lines = demo.remove()
                _print(as_json, lines, removed=lines)
                return
            started = demo.start(_collection.choose("demo", target or demo.DEFAULT, demo.targets()))
        except LabError as error:
            fail(as_json, 1, Problem("lab_failed", str(error)))

    session = Session(inventory=(str(started.inventory),), as_json=as_json)
    try:
        result = session.run(Fleet.apply)
        session.show(result, inventory=str(started.inventory), hints=dict(started.hints))
    finally:
        if not as_json:
            click.echo("".join(f"\n{what}:\n  {command}" for what, command in started.hints))
    sys.exit(result.exit_code)


def _constraint_options(function: F) -> F:
    """The options that go to the resolver."""
    options = [
        click.option("--instance", metavar="TYPE", help="An EC2 instance type, such as g5.xlarge."),
        click.option("--gpu", metavar="NAME", help="A GPU, such as H100 or 'RTX 4090'."),
        click.option("--os", metavar="NAME", help="A system, such as ubuntu-24.04."),
        *(click.option(f"--{part}", metavar="VERSION") for part in _PARTS),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@click.command(
    epilog="""\b
Examples:
  gpufleet init gpu lab --gpu A100 --os ubuntu-24.04
  gpufleet init spark lab --spark 3.5"""
)
@click.argument("target", shell_complete=completing(_collection.starters))
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_constraint_options
@json_option
def init(target: str, folder: Path, as_json: bool, **constraints: str | None) -> None:
    """Write a starter inventory with its versions pinned. Overwrites nothing."""
    from .. import _starter

    with handling_errors(as_json):
        files, pins = _starter.write(target, folder, constraints)
    lines = [
        *(f"Wrote {file}" for file in files),
        *(f"Pinned {name}: {version}" for name, version in pins.items()),
        f"Make it describe your hosts, then run: gpufleet plan -i {shlex.quote(str(folder))}",
    ]
    _print(as_json, lines, files=[str(file) for file in files], pins=pins)


@click.command(
    epilog="""\b
Examples:
  gpufleet resolve --gpu H100
  gpufleet resolve --instance g5.xlarge --spark 3.5 --json
  gpufleet resolve --gpu K80 --cuda 12.4"""
)
@_constraint_options
@json_option
def resolve(as_json: bool, **constraints: Any) -> None:
    """Show which versions go together. Exits 1 if those given cannot."""
    with handling_errors(as_json):
        resolution = _resolve.resolve(**constraints)
    if as_json:
        print_json(resolution.as_dict())
    else:
        lines = ["These cannot work together:"] if resolution.conflicts else []
        lines += [f"  {sentence}" for problem in resolution.conflicts for sentence in problem[1:] if sentence]
        lines += ["Nearest set:"] if resolution.nearest else []
        parts = resolution.nearest or resolution.parts
        indent = "" if resolution.ok else "  "
        lines += [f"{indent}{name:14} {parts[name]}" for name in _SHOWN if parts.get(name)]
        lines += [f"Warning: {problem.cause} {problem.remedy}" for problem in resolution.warnings]
        click.echo("\n".join(lines))
    sys.exit(0 if resolution.ok else 1)


def _print(as_json: bool, lines: list[str], **fields: Any) -> None:
    if as_json:
        print_json({"format": FORMAT, "ok": True, **fields})
    else:
        click.echo("\n".join(lines))


COMMANDS = [demo, init, resolve]
