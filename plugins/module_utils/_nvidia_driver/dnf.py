"""The driver's packages on Enterprise Linux and Amazon Linux."""

import os
import re
from typing import Any, Mapping, Sequence

from .._core.commands import attempt, ending
from .._core.packaging.failures import diagnose
from .._core.report import Refusal
from . import installed
from .manager import Forecast, Manager
from .names import GLOBS, KERNEL_IMAGE, of_driver, order

_HEADING = re.compile(r"^(Installing|Upgrading|Updating|Downgrading|Reinstalling|Removing)[a-zA-Z ]*:$", re.M)
# A long name pushes the rest of its row onto the next line.
_ROW = re.compile(r"^ ?(\S+?)(?:\.|\s+)(x86_64|aarch64|noarch|i686)\s+(\S+)", re.M)
_OWN_FOLDERS = "/etc/yum.repos.d,/etc/yum/repos.d,/etc/distro.repos.d"


def read_forecast(table: str) -> Forecast:
    forecast = Forecast({}, [])
    sections = _HEADING.split(table.partition("\nTransaction Summary")[0])
    for verb, rows in zip(sections[1::2], sections[2::2]):
        for name, _, version in _ROW.findall(rows):
            if verb == "Removing":
                forecast.leaving.append(name)
            else:
                forecast.arriving[name] = version
    return forecast


class Dnf(Manager):
    PROGRAM = "dnf"
    # A stream holds a branch and never a version, so streams are bypassed and the locks do their work.
    OPTIONS: "tuple[str, ...]" = (
        "--setopt=*cuda*.module_hotfixes=1",
        "--setopt=*nvidia*.module_hotfixes=1",
        "--setopt=install_weak_deps=0",
    )

    def _tool(self, *arguments: str) -> "list[str]":
        return [
            self.PROGRAM,
            "--color=never",
            "--disableplugin=versionlock",
            f"--setopt=reposdir={_OWN_FOLDERS},{self.folder}/repos",
            "--setopt=clean_requirements_on_remove=0",
            *(f"--disablerepo={name}" for name in self.repositories.get("disable", ())),
            *self.OPTIONS,
            *arguments,
        ]

    def everything(self) -> "dict[str, dict[str, Any]]":
        return installed.rpms(self.module, ())

    def refresh(self) -> None:
        for name, options in self.repositories["rpm"].items():
            lines = {"name": name, "gpgcheck": 1, "skip_if_unavailable": 1, "metadata_expire": 60, **options}
            lines.update({"sslcacert": self.ca} if self.ca else {})
            text = "".join(f"{key}={value}\n" for key, value in lines.items())
            os.chmod(self.write(f"repos/{name}.repo", f"[gpufleet-{name}]\n{text}"), 0o600)

    def offer(self, releases: Sequence[str]) -> "dict[str, Any]":
        said = attempt(self.module, self._tool("--assumeyes", "list", "--showduplicates", *GLOBS, "kernel*"))[1]
        self.complaints = ending("\n".join(re.findall(r"^(?:Error|Ignoring|\s+- |http).*", said, re.M)))
        rows = [(name, version) for name, arch, version in _ROW.findall(said) if arch != "i686"]
        packages: dict[str, list[str]] = {}
        for name, version in rows:
            if of_driver(name, version):
                packages.setdefault(name, []).append(version)
        headers = {release: self._headers(release, rows) for release in releases}
        return {
            "packages": packages,
            "transitional": {},
            "headers": {release: found for release, found in headers.items() if found},
            "followers": {},  # kernel-devel is upgraded along with the kernel.
        }

    def _headers(self, release: str, rows: "list[tuple[str, str]]") -> "dict[str, str]":
        """Without devel-matched, DKMS would bring the newest one, and with it the newest kernel."""
        build = release.rpartition(".")[0]
        same = {name: version for name, version in rows if version.rpartition(":")[2] == build}
        kernels = [
            re.sub("-core$", "", name)
            for name, item in installed.rpms(self.module).items()
            if KERNEL_IMAGE.match(name) and any(version.endswith(f":{build}") for version in item["versions"])
        ]
        kernel = next((name for name in [*kernels, "kernel"] if f"{name}-devel" in same), None)
        names = [f"{kernel}-{part}" for part in ("devel", "devel-matched", *self.repositories["kernel_parts"])]
        return {name: same[name] for name in names if name in same}

    def _simulate(self, *arguments: str) -> Forecast:
        status, said = attempt(self.module, self._tool("--assumeno", *arguments))
        if status != 0 and "Transaction Summary" not in said and "Nothing to do" not in said:
            raise Refusal(diagnose(f"{self.PROGRAM} failed", said))
        return read_forecast(said)

    def _commands(self, install: Mapping[str, "str | None"]) -> "list[list[str]]":
        return [["install", "--allowerasing", *_named(install)]] if install else []

    def _arrivals(self, transaction: Mapping[str, Any]) -> "tuple[list[list[str]], Forecast]":
        """A dependency that names no version would come as the newest, so each such one is named too."""
        install, prefer = dict(transaction["install"]), transaction["prefer"]
        while True:
            commands, forecast = self._commands(install), Forecast({}, [])
            for part in (self._simulate(*command) for command in commands):
                forecast.arriving.update(part.arriving)
                forecast.leaving.extend(part.leaving)
            astray = [name for name, at in forecast.arriving.items() if prefer.get(name, at) != at]
            if not set(astray) - set(install):
                return commands, forecast
            install.update({name: prefer[name] for name in astray})

    def forecast(self, transaction: Mapping[str, Any]) -> Forecast:
        if transaction["install"]:
            return self._arrivals(transaction)[1]
        return self._simulate("remove", *transaction["remove"])

    def download(self, transaction: Mapping[str, Any]) -> None:
        for command in self._arrivals(transaction)[0]:
            self.run(self._tool("--assumeyes", "--downloadonly", *command))

    def commit(self, transaction: Mapping[str, Any]) -> None:
        for command in self._arrivals(transaction)[0]:
            self.run(self._tool("--assumeyes", *command))
        present = self.everything()
        left = [name for name in transaction["remove"] if name in present]
        if left:  # rpm removes these and nothing else, or fails.
            self.run(["rpm", "--erase", "--allmatches", *left])
        if transaction["reinstall"]:
            ours = {name: at for name, at in transaction["install"].items() if at and of_driver(name, at)}
            self.run(self._tool("--assumeyes", "reinstall", *_named(ours)))


class Yum(Dnf):
    """yum has no streams, and its `install` does not downgrade."""

    PROGRAM = "yum"
    OPTIONS = ("--setopt=obsoletes=0",)

    def _commands(self, install: Mapping[str, "str | None"]) -> "list[list[str]]":
        present = self.everything()
        verbs: dict[str, dict[str, str | None]] = {}
        for name, at in install.items():
            older = at and name in present and of_driver(name, at) and order(at) < order(present[name]["version"])
            verbs.setdefault("downgrade" if older else "install", {})[name] = at
        return [[verb, *_named(verbs[verb])] for verb in sorted(verbs)]


def _named(install: Mapping[str, "str | None"]) -> "list[str]":
    """Without epochs, which yum takes only along with an architecture."""
    return [f"{name}-{at.rpartition(':')[2]}" if at else name for name, at in install.items()]
