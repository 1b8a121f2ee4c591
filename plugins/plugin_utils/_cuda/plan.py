"""Which CUDA toolkit a host needs, and whether it is there and the default."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from posixpath import normpath
from typing import Any

from ...module_utils._core.download_folder import download_path
from ...module_utils._core.files import MARK
from ...module_utils._core.masking import file_change
from ...module_utils._core.report import Change, Problem, Refusal
from ...module_utils._cuda import default
from ...module_utils._cuda.toolkit import series
from .._core.planning import Context, Needs, Plan, Settings, Survey, source
from .._gpu.pool import cards_of, gpu_needs, gpu_surveys
from .._resolver.spelling import dotted, numbers
from .._resolver.versions import stack
from . import host_compiler


def _path(settings: Settings, name: str) -> str | None:
    """NVIDIA's installer and nvcc both pass paths to a shell without quoting them."""
    if settings[name] is None:
        return None
    path: str = normpath(settings[name].strip())
    if not re.fullmatch(r"/[\w.+@/-]+", path, re.ASCII):
        cause = f"{name} is {settings[name]!r}, which CUDA's tools cannot work with."
        raise Refusal(Problem("inventory_cuda_path", cause, "Give a full path of letters, digits and . _ - + @ only."))
    return path


def needs(settings: Settings) -> Needs:
    paths = {"prefix": "cuda_prefix", "link": "cuda_link", "compiler": "cuda_host_compiler"}
    arguments = {argument: _path(settings, name) for argument, name in paths.items()}
    arguments["downloads"] = settings["gpufleet_download_dir"]
    return {
        "cuda": {**arguments, "processes": settings["cuda_state"] == "absent"},
        **gpu_needs(settings),
    }


def _as_builder_for_pool(context: Context) -> Context:
    """Show the resolver the GPUs of `cuda_gpu_hosts`, and the oldest of their drivers, as if they were this host's."""
    if not context.settings["cuda_gpu_hosts"] or "nvidia_driver" in context.roles:
        return context
    pool = gpu_surveys(context, context.settings["cuda_gpu_hosts"])
    cards = [{"pci_device_id": device, "name": name} for found in pool for device, name in cards_of(found)]
    driver = min((found["smi"]["driver_version"] for found in pool if found["smi"]), key=numbers, default=None)
    return replace(context, survey={**context.survey, "gpus": {"smi": {"gpus": cards, "driver_version": driver}}})


def _resolve(context: Context) -> dict[str, Any]:
    """A toolkit on disk that fits the pin wins over a download, even where it is not the default."""
    found = context.survey["cuda"]
    on_disk = sorted({kit["version"] for kit in found["toolkits"].values()} - {None}, key=numbers, reverse=True)
    if found["version"] and (parts := stack(context))["cuda"] == found["version"]:
        return parts
    for version in on_disk:
        with suppress(Refusal):  # It does not suit this host's GPUs or driver.
            parts = stack(replace(context, survey={**context.survey, "cuda": {**found, "version": version}}))
            if parts["cuda"] == version:
                return parts
    return stack(context)


def _new_home(found: Survey, version: str) -> str:
    """NVIDIA's usual name if nothing else has it."""
    names = chain([dotted(series(version)), version], (f"{version}-{number}" for number in count(2)))
    homes = (f"{found['prefix']}/cuda-{name}" for name in names)
    return next(home for home in homes if home not in found["taken"])


def _installer_packages(system: Survey, version: str) -> list[str]:
    if series(version) < (10, 1):
        return ["tar", "gzip", "perl"]
    renamed = system["id"] == "ubuntu" and system["major"] >= 26
    return ["tar", "gzip", *([] if renamed else ["libxml2"])]


def _switch_changes(found: Survey, link: str, home: str) -> list[Change]:
    changes = []
    if found["linked"] != home:
        if not found["link_is_movable"]:
            remedy = f"Rename it, for example to {link}-old, or set cuda_link to another path."
            raise Refusal(Problem("path_taken", f"{link} is not a link, so it cannot lead to {home}.", remedy))
        changes.append(Change(link, found["linked"], home))
    for path, text in default.files(link, home).items():
        if found["files"][path] != text:
            changes.append(file_change(path, found["files"][path] or None, text))
    if not changes and not found["loader_is_current"]:
        changes.append(Change(default.LOADER_CACHE, "out of date", "rebuilt"))
    return changes


def _spent_download(settings: Settings, parts: dict[str, Any]) -> str | None:
    if settings["gpufleet_keep_downloads"] or not (parts["cuda_url"] and parts["cuda_checksum"]):
        return None
    return download_path(settings["gpufleet_download_dir"], source(parts["cuda_url"])["name"], parts["cuda_checksum"])


def _removal(found: Survey) -> Plan:
    ours = [home for home, kit in found["toolkits"].items() if kit["ours"]]
    for home in ours:
        if pids := found["processes"].get(home):
            cause = f"The CUDA toolkit {home} is in use by the processes {', '.join(map(str, pids))}."
            raise Refusal(Problem("cuda_in_use", cause, "Wait for them to end, or stop them."))
    adjusted = [home for home, kit in found["toolkits"].items() if kit["compiler"] and not kit["ours"]]
    gone = [*ours, *found["moved_links"], *(path for path, text in found["files"].items() if MARK in text)]
    gone += [f"the host compiler of {home}" for home in adjusted]
    return Plan([Change(what, "present", None) for what in gone], values={"remove": ours + adjusted, "runfile": None})


def plan(context: Context) -> Plan:
    found, settings = context.survey["cuda"], context.settings
    if settings["cuda_state"] == "absent":
        return _removal(found)
    parts = _resolve(_as_builder_for_pool(context))
    version, link = parts["cuda"], str(_path(settings, "cuda_link"))
    compiler = host_compiler.choose(context.survey, version, parts["max_gcc"], _path(settings, "cuda_host_compiler"))
    packages = [compiler.package] if compiler.package else []
    changes = [Change(name, None, "installed") for name in packages]

    matching = [home for home, kit in found["toolkits"].items() if kit["version"] == version]
    runfile = None
    if matching:
        home = found["home"] if found["home"] in matching else matching[0]
        if (before := found["toolkits"][home]["compiler"]) != compiler.path:
            changes.append(Change(f"the host compiler of {home}", before or "default", compiler.path or "default"))
    else:
        damaged = [home for home, kit in found["toolkits"].items() if kit["damaged"] == version]
        home = found["linked"] if found["linked"] in damaged else next(iter(damaged), _new_home(found, version))
        runfile = {**source(parts["cuda_url"]), "checksum": parts["cuda_checksum"]}
        packages += _installer_packages(context.survey["os"], version)
        changes.append(Change("cuda", f"{version}, incomplete" if damaged else found["version"], version))

    spent = _spent_download(settings, parts)
    if not runfile and spent in found["downloads"]:  # A run died between installing and deleting it.
        changes.append(Change(str(spent), "present", None))

    values = {
        "version": version,
        "home": home,
        "link": link,
        "compiler": compiler.path,
        "tmpdir": _path(settings, "cuda_tmpdir"),
        "packages": packages,
        "runfile": runfile,
        "spent": spent,
    }
    changes += _switch_changes(found, link, home)
    # The driver's role reports the resolver's warnings where it runs too.
    warnings = [] if "nvidia_driver" in context.roles else parts["warnings"]
    return Plan(changes, warnings=warnings, facts={"versions": {"cuda": version}}, values=values)
