"""The driver's packages on Debian and Ubuntu."""

import os
import re
import shutil
from glob import glob
from typing import Any, Iterator, Mapping, Sequence

from .._core.commands import attempt
from .._core.download import from_urls
from .._core.packaging.dpkg import APT_OPTIONS
from .._core.packaging.failures import diagnose
from .._core.packaging.fetching import fetch, refresh
from .._core.report import Refusal
from .._gpu.kernels import read
from . import installed
from .apt_sources import stanzas, successor, wanted_in, with_components
from .locks import preferences
from .manager import Forecast, Manager
from .names import KERNEL_IMAGE, missing_followers, of_driver, order

KEYRING_PACKAGE = "cuda-keyring_1.1-1_all.deb"
KEYRING = "usr/share/keyrings/cuda-archive-keyring.gpg"
DISTRIBUTIONS = ("Debian", "Ubuntu")
_OPTIONS = (
    *APT_OPTIONS,
    "APT::Get::Fix-Broken=true",  # An interrupted transaction leaves packages without their dependencies.
    "Acquire::Languages=none",
    "Acquire::Retries=2",
)


class Apt(Manager):
    _private: "tuple[str, ...]" = ()

    def _apt(self, *arguments: str) -> "list[str]":
        options = [*_OPTIONS, *self._private, *([f"Acquire::https::CaInfo={self.ca}"] if self.ca else [])]
        options.append("DPkg::Lock::Timeout={}".format(self.module.params["lock_seconds"]))
        return ["apt-get", "--quiet", "--yes", *(f"-o{option}" for option in options), *arguments]

    def everything(self) -> "dict[str, dict[str, Any]]":
        return installed.debs(self.module, ("*",))

    def refresh(self) -> None:
        files = [
            "/etc/apt/sources.list",
            *glob("/etc/apt/sources.list.d/*.list"),
            *glob("/etc/apt/sources.list.d/*.sources"),
        ]
        sources = {f"sources/{number}-{os.path.basename(path)}": read("/", path) for number, path in enumerate(files)}
        url = self.repositories["nvidia"]
        # apt refuses one repository that is listed with two keys.
        if url and not re.search(rf"^[^#\n]*{re.escape(url.partition('://')[2])}", "\n".join(sources.values()), re.M):
            sources["sources/nvidia.list"] = f"deb [signed-by={self._keyring(url)}] {url}/ /\n"
        for name, text in sources.items():
            suites, components = self.repositories["suites"], self.repositories["components"]
            widened = with_components(text, name.endswith(".sources"), suites, components)
            os.chmod(self.write(name, widened), 0o600)  # It may hold credentials.

        os.makedirs(f"{self.folder}/lists/partial")
        for index in filter(os.path.isfile, glob("/var/lib/apt/lists/*_*")):
            if "_i18n_" not in index:
                shutil.copy2(index, f"{self.folder}/lists")
        self._private = (
            "Dir::Etc::SourceList=/dev/null",
            f"Dir::Etc::SourceParts={self.folder}/sources",
            f"Dir::State::Lists={self.folder}/lists",
            f"Dir::Cache::pkgcache={self.folder}/pkgcache.bin",
            f"Dir::Cache::srcpkgcache={self.folder}/srcpkgcache.bin",
        )
        self.complaints = refresh(self._apt("update"))

    def _keyring(self, url: str) -> str:
        """NVIDIA's key differs between repositories, but each has it in a package of the same name."""
        package = f"{self.folder}/{KEYRING_PACKAGE}"
        from_urls([f"{url}/{KEYRING_PACKAGE}"], package, self.ca, 30, None)
        self.run(["dpkg-deb", "--extract", package, f"{self.folder}/keyring"])
        return f"{self.folder}/keyring/{KEYRING}"

    def _entries(self) -> Iterator["tuple[str, dict[str, str]]"]:
        """Each package of interest, with its publisher."""
        architectures = ("all", self.run(["dpkg", "--print-architecture"]).strip())
        for index in stanzas(self.run(self._apt("indextargets", "Identifier: Packages"))):
            if "Filename" in index:
                for entry in wanted_in(self.run(["/usr/lib/apt/apt-helper", "cat-file", index["Filename"]])):
                    if entry["Architecture"] in architectures:
                        yield index.get("Origin", ""), entry

    def offer(self, releases: Sequence[str]) -> "dict[str, Any]":
        """Both publishers use some of the same names, and their packages must not be mixed."""
        foreign = ("NVIDIA",) if self.repositories["source"] == "distro" else DISTRIBUTIONS
        packages: dict[str, list[str]] = {}
        headers: dict[str, list[str]] = {}
        transitional = {}
        for origin, entry in self._entries():
            name, version = entry["Package"], entry["Version"]
            if name.startswith("linux-headers-"):
                headers.setdefault(name, []).append(version)
            elif successor(entry):
                transitional[name] = successor(entry)
            elif not origin.startswith(foreign):
                packages.setdefault(name, []).append(version)
        names = {release: f"linux-headers-{release}" for release in releases}
        return {
            "packages": packages,
            "transitional": transitional,
            "headers": {release: {name: None} for release, name in names.items() if name in headers},
            "followers": dict(self._followers(headers)),
        }

    def _followers(self, headers: Mapping[str, "list[str]"]) -> Iterator["tuple[str, str]"]:
        """On Debian 13 headers depend on their kernel, so the newest metapackage could bring a kernel with it."""
        for name, kernels_own in missing_followers(installed.debs(self.module)).items():
            if name in headers:
                version = kernels_own if kernels_own in headers[name] else max(headers[name], key=order)
                status, said = attempt(self.module, self._apt("--simulate", "install", f"{name}={version}"))
                if status == 0 and not any(map(KERNEL_IMAGE.match, _forecast(said).arriving)):
                    yield name, version

    def _install(self, transaction: Mapping[str, Any], *flags: str) -> "list[str]":
        prefer = {f"{name}:any": version for name, version in transaction["prefer"].items()}
        pins = self.write("preferences", preferences(prefer) + "\n" + read("/", "etc/apt/preferences"))
        arriving = [f"{name}={version}" if version else name for name, version in transaction["install"].items()]
        flags += ("--reinstall",) * transaction["reinstall"]
        leaving = [f"{name}-" for name in transaction["remove"]]
        return self._apt(
            f"-oDir::Etc::Preferences={pins}", "--allow-downgrades", *flags, "install", *arriving, *leaving
        )

    def forecast(self, transaction: Mapping[str, Any]) -> Forecast:
        flags = ("--simulate", "--ignore-hold", "--allow-change-held-packages")
        return _forecast(self.run(self._install(transaction, *flags)))

    def download(self, transaction: Mapping[str, Any]) -> None:
        flags = ("--download-only", "--ignore-hold", "--allow-change-held-packages")
        status, said = fetch(self._install(transaction, *flags))
        if status != 0:
            raise Refusal(diagnose("apt could not download the driver", said))

    def commit(self, transaction: Mapping[str, Any]) -> None:
        """Only the driver's holds are lifted, so apt itself refuses to move any other held package."""
        present = self.everything()
        held = [name for name, item in present.items() if item["held"] and of_driver(name, item["version"])]
        if held:
            self.run(["apt-mark", "unhold", *held])
        self.run(self._install(transaction, "--purge"))


def _forecast(simulation: str) -> Forecast:
    arriving = re.findall(r"^Inst (\S+) (?:\[\S+\] )?\((\S+)", simulation, re.M)
    return Forecast(dict(arriving), re.findall(r"^(?:Remv|Purg) (\S+)", simulation, re.M))
