"""Chooses where a node gets a file from, and supplies what the `artifact` module asks for."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

from ansible.plugins.loader import module_loader

from ..module_utils._core.download import ATTEMPTS
from ..module_utils._core.report import Problem, Refusal
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._core.maven import Coordinates
from ..plugin_utils._core.packages import manage_packages
from ..plugin_utils._core.planning import Settings
from ..plugin_utils._core.progress import progress_line

FOR_THE_MODULE = (
    *("checksum", "first_use", "urls", "pypi", "maven"),
    *("unpack", "dest", "receipt", "background", "stall_seconds"),
)
PROGRESS_SECONDS = 5
MAVEN_MODULE = "community.general.maven_artifact"
MAVEN_STALL_SECONDS = 120  # A caching repository may fetch a whole gigabyte before it answers.
WITHOUT_MAVEN = "set gpufleet_maven_repository, gpufleet_mirror or gpufleet_artifacts"


def _checksum_beside(jar: Path) -> str:
    sibling = Path(f"{jar}.sha1")
    if not sibling.is_file():
        remedy = f"Put its publisher's {sibling.name} beside it, or add it to gpufleet_catalogue.jars."
        raise Refusal(Problem("checksum_unknown", f"No checksum is known for {jar}.", remedy))
    return sibling.read_text(encoding="utf-8-sig")


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "name": {"type": "str", "required": True},
        "src": {"type": "path"},
        **{name: {"type": "raw"} for name in FOR_THE_MODULE},
    }
    _supports_check_mode = False

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        settings = self.settings()
        self.use_proxy(settings)
        local = self._local_file(arguments.pop("src"), arguments["name"], settings)
        if arguments["maven"] and (repository := settings["gpufleet_maven_repository"]):
            arguments["urls"] = [Coordinates.parse(arguments["maven"]).url(repository)]
        if arguments["maven"] and local and not arguments["checksum"]:
            arguments["checksum"] = _checksum_beside(local)
        if mirror := settings["gpufleet_mirror"]:
            arguments["urls"] = [f"{mirror.rstrip('/')}/{quote(arguments['name'])}"]
        if bundle := settings["gpufleet_ca_bundle"]:
            arguments["ca"] = self.controller_path(bundle, "gpufleet_ca_bundle").read_text(encoding="utf-8-sig")
        arguments.update(
            directory=settings["gpufleet_download_dir"],
            keep=settings["gpufleet_keep_downloads"],
            index=settings["gpufleet_pypi_index"],
            on_controller=local is not None,
            # Without a checksum, nothing would show that the parts are of one file.
            seconds=None if arguments["first_use"] else PROGRESS_SECONDS,
        )

        outcome = self._obtain(arguments)
        if outcome.get("needs") == "file":
            arguments["delivered"] = self.deliver(Path(str(local)))
        elif outcome.get("needs") == "maven":
            arguments["downloaded"] = self._from_maven(arguments, settings)
        elif outcome.get("needs") == "pip" and (installed := manage_packages(self, ["python3-pip"])).get("failed"):
            return installed
        if outcome.get("needs"):
            outcome = self._obtain(arguments)
        if outcome.get("needs"):
            cause = f"The Python that Ansible uses on this host has no pip, which fetches {arguments['name']}."
            raise Refusal(Problem("pip_missing", cause, "Install pip for it, or set gpufleet_mirror."))
        return outcome

    def _obtain(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Call the module repeatedly while it only reports progress."""
        while True:
            outcome = self.module("gpufleet.cluster.artifact", **arguments)
            if not (progress := outcome.get("progress")):
                return outcome
            self._display.display(progress_line(self.host, progress))

    def _local_file(self, src: str | None, name: str, settings: Settings) -> Path | None:
        if src:
            return self.controller_path(src, "The file")
        if folder := settings["gpufleet_artifacts"]:
            candidate = self.controller_path(folder, "gpufleet_artifacts") / name
            return candidate if candidate.is_file() else None
        return None

    def _from_maven(self, arguments: dict[str, Any], settings: Settings) -> str:
        """Download a jar from the default repository, checked against the sum published there, and give its path."""
        name = arguments["name"]
        if not module_loader.has_plugin(MAVEN_MODULE):
            cause = f"{name} is fetched by {MAVEN_MODULE}, which the controller lacks."
            raise Refusal(Problem("maven_missing", cause, f"Run `pip install ansible`, or {WITHOUT_MAVEN}."))
        if bundle := settings["gpufleet_ca_bundle"]:
            authorities = self.deliver(self.controller_path(bundle, "gpufleet_ca_bundle"))
            self._task.environment = [*(self._task.environment or []), {"SSL_CERT_FILE": authorities}]
        path = f"{arguments['directory']}/{quote(self.host, safe='')}-{name}"  # Hosts may share the folder.
        request = {
            **Coordinates.parse(arguments["maven"])._asdict(),
            "dest": path,
            "checksum_alg": "sha1",
            "verify_checksum": "always",
            "timeout": MAVEN_STALL_SECONDS,
        }
        outcome = self.module(MAVEN_MODULE, **request)
        if "lxml" in outcome.get("msg", ""):
            manage_packages(self, ["python3-lxml"])
        for _ in range(ATTEMPTS - 1):
            if outcome.get("failed") and "HTTP Error 4" not in outcome.get("msg", ""):
                outcome = self.module(MAVEN_MODULE, **request)
        if outcome.get("failed"):
            cause = f"{arguments['maven']} could not be downloaded: {outcome.get('msg')}."
            raise Refusal(Problem("download_failed", cause, f"Check the version and the network, or {WITHOUT_MAVEN}."))
        return path
