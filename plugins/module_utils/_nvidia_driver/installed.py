"""The installed packages that are relevant to the driver. Only the local database is read, so this is quick."""

from typing import Any

from ansible.module_utils import distro

from .._core.collectors.os import family_of
from .._core.commands import execute
from .names import GLOBS

_DEB_GLOBS = ("dpkg", "linux-image-*", "linux-headers-*", "glx-*", "update-glx")
_RPM_GLOBS = ("kernel*", "*plugin-versionlock")


def manager_name() -> "str | None":
    release = distro.os_release_info()
    family = family_of(release.get("id", ""), release.get("id_like", ""))
    if family == "el" and release.get("version_id", "").partition(".")[0] == "7":
        return "yum"
    return {"debian": "apt", "el": "dnf", "amazon": "dnf"}.get(family or "")


def debs(module: Any, globs: "tuple[str, ...]" = GLOBS + _DEB_GLOBS) -> "dict[str, dict[str, Any]]":
    """Name -> `version`, `held` and `sound`. A package of a foreign architecture is NAME:ARCHITECTURE."""
    form = "${Package} ${Architecture} ${Version} ${Status}\\n"
    output = execute([module.get_bin_path("dpkg-query", True), "--show", f"--showformat={form}", "dpkg", *globs]).stdout
    rows = [row for row in map(str.split, output.splitlines()) if row[-1] not in ("not-installed", "config-files")]
    native = ["all", *(row[1] for row in rows if row[0] == "dpkg")]
    return {
        name if arch in native else f"{name}:{arch}": {
            "version": version,
            "held": wish == "hold",
            "sound": state == "installed",
        }
        for name, arch, version, wish, _, state in rows
    }


def rpms(module: Any, globs: "tuple[str, ...]" = GLOBS + _RPM_GLOBS) -> "dict[str, dict[str, Any]]":
    """Name -> `version`, as EPOCH:VERSION-RELEASE, and `versions`, since kernels sit side by side."""
    form = "%{NAME} %|EPOCH?{%{EPOCH}}:{0}|:%{VERSION}-%{RELEASE}\\n"
    query = [module.get_bin_path("rpm", True), "-qa", "--nodigest", "--nosignature", "--queryformat", form]
    output = execute([*query, *globs]).stdout
    found: dict[str, dict[str, Any]] = {}
    for name, version in map(str.split, output.splitlines()):
        found.setdefault(name, {"version": version, "versions": [], "sound": True})["versions"].append(version)
    return found


def packages(module: Any, manager: "str | None") -> "dict[str, dict[str, Any]]":
    if manager is None:
        return {}
    return debs(module) if manager == "apt" else rpms(module)
