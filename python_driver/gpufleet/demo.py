"""The labs behind `gpufleet demo`. Each target's demo is a file in `demos/`: a lab's description, plus `hints`."""

import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .lab import Lab, LabError, names, purge, spec

DEFAULT = "spark"
FOLDER = Path(__file__).with_name("demos")


@dataclass(frozen=True)
class Demo:
    """Machines that are ready for `Fleet(inventory).apply()`."""

    inventory: Path
    hints: list[tuple[str, str]]
    """What to try next: a purpose and a shell command. The last one removes the demo."""


def targets() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yml"))


def start(target: str = DEFAULT) -> Demo:
    """Start the target's machines. Those of an earlier run are kept, with whatever the user has put on them."""
    lab, hints = describe(target)
    lab = lab.resume()
    return Demo(lab.inventory, fill(hints, lab))


def describe(target: str) -> tuple[Lab, dict[str, str]]:
    if target not in targets():
        raise LabError(f"There is no demo of {target!r}. Choose from {', '.join(targets())}.")
    description = spec.read(FOLDER / f"{target}.yml")
    hints = description.pop("hints", {})
    return Lab.described(_lab_name(target), description), hints


def fill(hints: dict[str, str], lab: Lab) -> list[tuple[str, str]]:
    """Fill this lab's values into a target's hints, and add those that every demo has."""
    fields = {
        "ssh": shlex.join(["ssh", "-F", str(lab.ssh_config)]),
        "inventory": shlex.quote(str(lab.inventory)),
        "gpufleet": _command(),
        "address": {node.name: node.address for node in lab.nodes},
    }
    common = {
        "See the cluster's state": "{gpufleet} status -i {inventory}",
        "Remove the demo": "{gpufleet} demo --remove",
    }
    return [(purpose, command.format(**fields)) for purpose, command in (hints | common).items()]


def remove() -> list[str]:
    """Remove every demo and, unless other labs use them, the images and the cache. Return what to tell the user."""
    existing = names()
    demos = existing & {_lab_name(target) for target in targets()}
    for name in demos:
        Lab(name).down()
    done = [f"Removed {name}." for name in sorted(demos)] or ["There is no demo to remove."]
    if others := existing - demos:
        return [*done, f"Kept the images and cached downloads for other labs: {', '.join(sorted(others))}."]
    purge()
    return [*done, "Removed the lab's images and cached downloads."]


def _lab_name(target: str) -> str:
    return f"demo-{target}"


def _command() -> str:
    """How the user can type `gpufleet`, which `scripts/demo` installs outside their PATH."""
    installed = Path(sys.executable).with_name("gpufleet")
    return shlex.quote(str(installed)) if installed.exists() and not shutil.which("gpufleet") else "gpufleet"
