"""What the commands share: their options, and turning a library call into output and an exit status."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from .. import _collection
from ..errors import Cancelled, GpufleetError
from ..events import Event
from ..fleet import Fleet
from ..results import FORMAT, Problem, Result, plain

F = TypeVar("F", bound=Callable[..., Any])

_KEPT_LOGS = 100


def completing(choices: Callable[[], list[str]]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, parameter, start: [choice for choice in choices() if choice.startswith(start)]


json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
target_option = click.option(
    "-t",
    "--target",
    metavar="TARGET",
    shell_complete=completing(_collection.targets),
    help="Only this target, such as gpu or spark.",
)
limit_option = click.option("-l", "--limit", metavar="HOSTS", help="Only these hosts or groups.")


def fleet_options(function: F) -> F:
    """The options that make a `Session`."""
    options = [
        click.option("-i", "--inventory", multiple=True, type=click.Path(), help="Default: the one in ansible.cfg."),
        click.option("-e", "--var", "settings", multiple=True, metavar="NAME=VALUE|@FILE", help="Set variables."),
        click.option("-k", "--ask-pass", is_flag=True, help="Ask for the SSH password."),
        click.option("-K", "--ask-become-pass", is_flag=True, help="Ask for the sudo password."),
        click.option("-J", "--ask-vault-pass", is_flag=True, help="Ask for the Vault password."),
        click.option("--vault-password-file", type=click.Path(), help="Read the Vault password from here."),
        click.option("--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="End the run then."),
        click.option("--no-strict", is_flag=True, help="Only warn of names that look like misspellings of ours."),
        json_option,
    ]
    for option in reversed(options):
        function = option(function)
    return function


@dataclass
class Session:
    """One command's use of the library."""

    inventory: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    ask_pass: bool = False
    ask_become_pass: bool = False
    ask_vault_pass: bool = False
    vault_password_file: str | None = None
    timeout: float | None = None
    no_strict: bool = False
    as_json: bool = False
    variables: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def fleet(self) -> Fleet:
        def ask(wanted: bool, what: str) -> str | None:
            return click.prompt(f"{what} password", hide_input=True, err=True) if wanted else None

        return Fleet(
            self.inventory,
            variables={**dict(_setting(text) for text in self.settings if not text.startswith("@")), **self.variables},
            variable_files=[text[1:] for text in self.settings if text.startswith("@")],
            ssh_password=ask(self.ask_pass, "SSH"),
            become_password=ask(self.ask_become_pass, "sudo"),
            vault_password=ask(self.ask_vault_pass, "Vault"),
            vault_password_file=self.vault_password_file,
            log_dir=_log_dir(),
            strict=not self.no_strict,
        )

    def run(self, method: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        """Call a method of `Fleet` while showing its progress."""
        view = None

        def on_event(event: Event) -> None:
            nonlocal view
            if view is None:
                # Loading Rich only now overlaps with Ansible's own start.
                from .progress import open_view

                view = open_view(quiet=self.as_json)
            view.show(event)

        with handling_errors(self.as_json):
            try:
                return method(self.fleet, *arguments, on_event=on_event, timeout=self.timeout, **options)
            finally:
                if view is not None:
                    view.close()

    def show(self, result: Result, **more: Any) -> None:
        """`more` adds fields to the JSON."""
        if self.as_json:
            print_json({**result.as_dict(), **more})
        else:
            from .summary import show

            show(result)

    def finish(self, result: Result) -> NoReturn:
        self.show(result)
        sys.exit(result.exit_code)


@contextmanager
def handling_errors(as_json: bool) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, click.Abort):
        fail(as_json, 130, Problem("cancelled", "Interrupted.", "Run the command again to go on."))
    except Cancelled as error:
        Session(as_json=as_json).finish(error.result)
    except GpufleetError as error:
        fail(as_json, error.exit_code, *error.problems)


def fail(as_json: bool, exit_code: int, *problems: Problem) -> NoReturn:
    if as_json:
        print_json({"format": FORMAT, "ok": False, "exit_code": exit_code, "problems": plain(problems)})
    else:
        for problem in problems:
            click.echo(f"Error: {problem.cause}\n{problem.remedy}".strip(), err=True)
    sys.exit(exit_code)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise click.BadParameter("Each must be NAME=VALUE or @FILE.", param_hint="-e")
    return name, value


def _log_dir() -> Path | None:
    """The log folder, with old logs deleted. A read-only home does not stop the run."""
    folder = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state", "gpufleet", "logs").expanduser()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in sorted(folder.glob("[0-9]*-*.log"))[:-_KEPT_LOGS]:
            old.unlink()
    return folder if os.access(folder, os.W_OK) else None
