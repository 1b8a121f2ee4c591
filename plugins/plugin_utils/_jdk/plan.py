"""Which JDK a host needs, and where it comes from."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.checksum import parse_checksum
from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._jdk.collect import LINK, RECORDS
from .._core.planning import Context, Needs, Plan, Settings, Survey, source
from .._resolver.versions import stack

DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "ppc64le": "ppc64el"}


def needs(settings: Settings) -> Needs:
    return {"jdk": {"processes": True} if settings.get("jdk_state") == "absent" else {}}


def _package(system: Survey, major: str) -> tuple[str, str]:
    """The distribution's package for a JDK, and the home that it installs."""
    if system["family"] == "debian":
        architecture = DEBIAN_ARCHITECTURES.get(system["arch"], system["arch"])
        return f"openjdk-{major}-jdk-headless", f"/usr/lib/jvm/java-{major}-openjdk-{architecture}"
    vendor = "amazon-corretto" if system["family"] == "amazon" else "openjdk"
    name = f"java-{'1.8.0' if major == '8' else major}-{vendor}"
    return f"{name}-devel", f"/usr/lib/jvm/{name}"


def _archive(settings: Settings, major: str) -> dict[str, Any]:
    """Arguments for `artifact`."""
    if not settings["jdk_archive_checksum"] or settings["jdk_version"] is None:
        raise Refusal(
            Problem(
                "inventory_jdk_archive",
                "jdk_archive is set without jdk_archive_checksum or jdk_version.",
                "Set all three.",
            )
        )
    checksum = parse_checksum(settings["jdk_archive_checksum"], "jdk_archive_checksum")
    unpack = {
        "into": f"{LINK}-{major}-{checksum.digest[:8]}",
        "requires": ["bin/java", "bin/javac"],
        "test": ["bin/javac", "-version"],
        "expect": rf"javac (1\.)?{major}\b",
    }
    return {**source(settings["jdk_archive"]), "checksum": str(checksum), "unpack": unpack}


def _not_packaged(system: Survey, major: str) -> Refusal:
    return Refusal(
        Problem(
            "jdk_not_packaged",
            f"{system['name']} has no package that gpufleet knows for JDK {major}.",
            "Choose another jdk_version, or set jdk_archive and jdk_archive_checksum.",
        )
    )


def _runtimes(system: Survey, package: str) -> list[str]:
    if system["family"] == "debian":
        return [package.replace("-jdk-", "-jre-")]
    return [package.removesuffix("-devel"), package.replace("-devel", "-headless")]


def _records(system: Survey, package: str, has_runtime: bool) -> list[dict[str, str]]:
    """Files that say which packages are ours to remove: the JDK, and its runtime unless the host had that."""
    runtimes = _runtimes(system, package)
    return [{"path": f"{RECORDS}/{name}", "content": ""} for name in [package, *([] if has_runtime else runtimes)]]


def _half_installed(survey: Survey, major: str) -> bool:
    """A package has `java` and `javac` from the moment that it is unpacked, long before they work."""
    system, found = survey["os"], survey["jdk"]
    if any(name.startswith(f"openjdk-{major}-") for name in system["unfinished_packages"]):
        return True
    # The link is made last. rpm keeps no record of a transaction that was cut short.
    begun = found["home"] is None and _package(system, major)[0] in found["our_packages"]
    return begun and (bool(system["unfinished_packages"]) or system["family"] != "debian")


def _removal(context: Context) -> Plan:
    found, system = context.survey["jdk"], context.survey["os"]
    archives = found["archives"]
    packaged = (_package(system, major) for major in found["installed"])
    for home in [
        *archives,
        *found["unlisted"],
        *(home for package, home in packaged if package in found["our_packages"]),
    ]:
        if pids := found["processes"].get(home):
            cause = f"The JDK {home} is in use by the processes {', '.join(map(str, pids))}."
            raise Refusal(Problem("jdk_in_use", cause, "Remove or stop what runs on it first."))
    # Unlike apt and dnf, these refuse to take along a package that has come to depend on ours.
    remover = ["dpkg", "--purge"] if system["family"] == "debian" else ["rpm", "--erase"]
    gone = [*archives, *found["our_packages"], *([LINK] if found["home"] else [])]
    values = {
        "home": None,
        "commands": [[*remover, name] for name in found["our_packages"]],
        "removal": {
            "absent_paths": [LINK],
            "absent_files": [f"{RECORDS}/{name}" for name in found["our_packages"]],
            "absent_trees": [*archives, *found["unlisted"]],
        },
    }
    return Plan([Change(what, "present", None) for what in gone], values=values)


def plan(context: Context) -> Plan:
    if context.settings["jdk_state"] == "absent":
        return _removal(context)
    parts = stack(context)
    major, found, system = parts["jdk"], context.survey["jdk"], context.survey["os"]
    package, home = _package(system, major)
    packages: list[str] = []
    archive = None
    is_chosen = found["version"] != major or found["home"] == home
    resumes = is_chosen and home in found["homes"] and _half_installed(context.survey, major)
    repairs = found["damaged"] and found["home"] == home

    if context.settings["jdk_archive"]:
        archive = _archive(context.settings, major)
        home = archive["unpack"]["into"]
        archive = None if home in found["homes"] else archive
    elif repairs:
        packages = [package, *_runtimes(system, package)]
    elif resumes:
        packages = [package]
    elif found["version"] == major and not found["damaged"]:
        home = found["home"]
    elif major in found["installed"]:
        home = home if home in found["homes"] else found["installed"][major]
    elif parts["jdk_packaged"]:
        packages = [package]
    else:
        raise _not_packaged(system, major)

    before = f"{major}, incomplete" if found["damaged"] and found["version"] == major else found["version"]
    changes = [Change("jdk", before, major)] if packages or archive else []
    if found["home"] != home:
        changes.append(Change(LINK, found["home"], home))
    defaults = {name: path for name, path in found["automatic_defaults"].items() if not path.startswith(f"{home}/")}
    values = {
        "home": home,
        "link": LINK,
        "packages": packages,
        "reinstall": repairs,
        "records": _records(system, package, home in found["runtimes"])
        if packages and not (resumes or repairs)
        else [],
        "archive": archive,
        "keep_defaults": defaults if packages else {},
    }
    return Plan(changes, facts={"versions": {"jdk": major}}, values=values, predictions={"jdk_home": home})


def java_home(context: Context) -> str:
    """For the planners of roles that run Java: `jdk_home`, else the JDK that this role set up earlier."""
    if context.settings.get("jdk_state") == "absent":
        cause = "jdk_state is absent on a host that still runs Java daemons."
        raise Refusal(Problem("inventory_jdk_state", cause, "Set those roles' state to absent too."))
    home: str | None = (
        context.predicted.get("jdk_home") or context.settings["jdk_home"] or context.survey["jdk"]["home"]
    )
    if not home:
        remedy = "Run the role gpufleet.cluster.jdk first, or set jdk_home to a JDK on the host."
        raise Refusal(Problem("jdk_missing", "No JDK has been chosen for this host.", remedy))
    return home
