"""What apt, dnf and yum have in common.

Repositories that the driver needs exist only for the length of a call. The host's own sources never change, so its
upgrades see nothing new, and asking what is on offer is read-only.
"""

import os
import re
from typing import Any, Mapping, NamedTuple, Sequence

from .._core.commands import attempt
from .._core.packaging.failures import diagnose
from .._core.report import Problem, Refusal
from .names import KERNEL_IMAGE, must_match, of_driver, upstream

# Useless without the driver that they were built for or came with.
EXPENDABLE = re.compile(
    r"linux-(modules|objects|signatures)-nvidia|glx-(alternative|diversions)|update-glx"
    r"|nvidia-(installer-cleanup|support|kernel-common)$"
)


class Forecast(NamedTuple):
    """What a transaction would do."""

    arriving: "dict[str, str]"
    leaving: "list[str]"


class Manager:
    """A transaction has `install` (name -> version, or None for any), `remove`, `reinstall`, the driver's `version`,
    and `prefer`: the version to take of each package that may come as a dependency."""

    def __init__(self, module: Any, folder: str, repositories: Mapping[str, Any]) -> None:
        self.module, self.folder, self.repositories = module, folder, repositories
        self.complaints = ""
        """What went wrong in reading the repositories."""
        self.ca = self.write("authorities.pem", repositories["ca"]) if repositories.get("ca") else None

    def write(self, name: str, text: str) -> str:
        path = os.path.join(self.folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        return path

    def run(self, argv: Sequence[str]) -> str:
        status, said = attempt(self.module, argv)
        if status != 0:
            raise Refusal(diagnose(f"{argv[0]} failed", said))
        return said

    def everything(self) -> "dict[str, dict[str, Any]]":
        """All installed packages."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Add the wanted repositories, and read them all."""
        raise NotImplementedError

    def offer(self, releases: Sequence[str]) -> "dict[str, Any]":
        """`packages` (name -> versions), `headers` (release -> packages), `followers` and `transitional`."""
        raise NotImplementedError

    def forecast(self, transaction: Mapping[str, Any]) -> Forecast:
        raise NotImplementedError

    def download(self, transaction: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def commit(self, transaction: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def checked(self, transaction: Mapping[str, Any]) -> "dict[str, Any]":
        """The transaction without what is there already. Raises `Refusal` if it would do more than was meant."""
        present = self.everything()
        install = {name: version for name, version in transaction["install"].items() if version or name not in present}
        trimmed = dict(transaction, install=install)
        if install or transaction["remove"]:
            problems = side_effects(self.forecast(trimmed), transaction["version"], present)
            if problems:
                raise Refusal(*problems)
        return trimmed


def wrong_versions(versions: Mapping[str, str], wanted: "str | None") -> "list[Problem]":
    wrong = sorted(f"{name} {at}" for name, at in versions.items() if must_match(name, at) and upstream(at) != wanted)
    cause = f"Driver {wanted} was asked for, but the package source gives {', '.join(wrong)}."
    remedy = "The branch may be retired. Choose another nvidia_driver_version or nvidia_driver_source."
    return [Problem("driver_wrong_version", cause, remedy)] if wrong else []


def side_effects(forecast: Forecast, version: "str | None", present: Mapping[str, Any]) -> "list[Problem]":
    problems = wrong_versions(forecast.arriving, version)
    kernels = sorted(filter(KERNEL_IMAGE.match, forecast.arriving))
    if kernels:
        cause = f"Installing the driver would also install the kernel package {', '.join(kernels)}."
        problems.append(Problem("kernel_side_effect", cause, "Update the kernel yourself, reboot, and run again."))
    foreign = [
        name
        for name in forecast.leaving
        if not EXPENDABLE.match(name) and not of_driver(name, present.get(name, {}).get("version", ""))
    ]
    if foreign:
        cause = f"These packages depend on the installed driver, and would be removed: {', '.join(sorted(foreign))}."
        problems.append(Problem("driver_has_dependents", cause, "Remove them yourself, and run again."))
    return problems
