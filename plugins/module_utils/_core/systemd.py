"""systemd units that know which configuration they run.

A unit records the checksums of its files as it starts. Comparing that record with the files tells whether it needs a
restart, whoever changed them and however the run that changed them ended.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Mapping, Sequence

from .processes import of_unit
from .report import Problem, Refusal

UNITS = "/etc/systemd/system"
RECORDS = "/run/gpufleet/units"
PROPERTIES = "Id,LoadState,ActiveState,SubState,NeedDaemonReload"


def unit_path(name: str) -> str:
    return f"{UNITS}/{name}"


def drop_in_path(name: str) -> str:
    return f"{UNITS}/{name}.d/gpufleet.conf"


def file_of(unit: Mapping[str, Any]) -> str:
    return drop_in_path(unit["name"]) if unit["drop_in"] else unit_path(unit["name"])


def watched(unit: Mapping[str, Any]) -> "list[str]":
    return [file_of(unit), *unit["watches"]]


def unit_text(unit: Mapping[str, Any]) -> str:
    """The unit's content, with the commands that keep its record."""
    script = f"umask 077; mkdir -p {RECORDS}; sha256sum $$@ > {RECORDS}/%n"
    record = f"+/bin/sh -c '{script}' record {' '.join(watched(unit))}"
    lines = [f"ExecStartPre={record}", *([f"ExecReload={record}"] if unit["reload"] else [])]
    return "{}\n[Service]\n{}\n".format(unit["content"], "\n".join(lines))


def record_is_void(unit: Mapping[str, Any]) -> bool:
    """A package's unit starts without our drop-in too, and then leaves an earlier start's record in place."""
    return bool(unit["drop_in"]) and not os.path.exists(file_of(unit))


def drop_void_record(unit: Mapping[str, Any]) -> None:
    if record_is_void(unit):
        with suppress(FileNotFoundError):
            Path(RECORDS, unit["name"]).unlink()


def current_files(name: str, future: Mapping[str, bytes]) -> "list[str]":
    """The files that are as they were when the unit started, with `future` laid over those on disk."""
    record = Path(RECORDS, name)
    started = {line[66:]: line[:64] for line in record.read_text().splitlines()} if record.exists() else {}
    return [
        path
        for path, digest in started.items()
        if (path in future or os.path.exists(path))
        and digest == hashlib.sha256(future[path] if path in future else Path(path).read_bytes()).hexdigest()
    ]


def runs_other_files(unit: Mapping[str, Any], future: Mapping[str, bytes]) -> bool:
    return record_is_void(unit) or not set(watched(unit)) <= set(current_files(unit["name"], future))


def is_running(state: Mapping[str, str]) -> bool:
    """A daemon that systemd is about to start again after a crash does not run."""
    return state["ActiveState"] in ("active", "reloading")


def arguments_after(unit: str, word: str) -> "list[list[str]]":
    """What follows `word` in a daemon's command: as it runs now, if it does, and then as its file would start it."""
    if not os.path.exists(unit_path(unit)):
        return []
    commands = re.findall(r"^ExecStart=(.*)$", Path(unit_path(unit)).read_text(errors="replace"), re.MULTILINE)
    installed = (re.findall(r'"((?:[^"\\]|\\.)*)"', command) for command in commands)
    return [*of_unit(unit, word).values(), *(words[words.index(word) + 1 :] for words in installed if word in words)]


def at_boot(module: Any, names: Sequence[str]) -> "dict[str, str]":
    """Whether each unit that has a file is enabled. `systemctl show` would still say so after its link was deleted."""
    output = module.run_command(["systemctl", "list-unit-files", "--no-legend", "--full", *names])[1]
    return {words[0]: words[1] for words in map(str.split, output.splitlines()) if len(words) > 1}


class Systemd:
    def __init__(self, module: Any) -> None:
        self._module = module

    def states(self, names: Sequence[str]) -> "dict[str, dict[str, str]]":
        if not names:
            return {}
        if not os.path.isdir("/run/systemd/system"):
            raise Refusal(Problem("no_systemd", "This host does not run systemd.", "Use a host that does."))
        blocks = self.run("show", "--property", PROPERTIES, *names).strip().split("\n\n")
        shown = {name: dict(line.split("=", 1) for line in block.splitlines()) for name, block in zip(names, blocks)}
        on_disk = at_boot(self._module, names)
        return {name: dict(state, UnitFileState=on_disk.get(name, "")) for name, state in shown.items()}

    def run(self, verb: str, *arguments: str) -> str:
        status, output, error = self._module.run_command(["systemctl", verb, *arguments])
        if status == 0:
            return str(output)
        unit = arguments[-1] if arguments else ""
        log = self._module.run_command(["journalctl", "--no-pager", "-o", "cat", "-n", "15", "-u", unit])[1]
        cause = f"systemctl {verb} {unit} failed: {error.strip()}\n{log.strip()}"
        raise Refusal(Problem("service_failed", cause, f"See `journalctl -u {unit}` on the host."))
