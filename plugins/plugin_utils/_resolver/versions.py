"""Exact versions for one host: from the inventory, else what it or its peers have, else the catalogue."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .._core.planning import Context, Peers, Survey
from .._gpu.pool import cards_of
from . import read_pins
from .catalogue import Catalogue
from .hardware import Gpu, identify, system_name
from .model import Host, Request
from .search import Resolution, solve
from .spelling import SETTINGS, numbers

ROLE_PARTS = {
    "nvidia_driver": ("driver",),
    "cuda": ("cuda",),
    "jdk": ("jdk",),
    "spark": ("spark",),
    "rapids": ("spark",),
}


def stack(context: Context, offered: Iterable[str] | None = None) -> dict[str, Any]:
    """The parts that the host's roles need (docs/versions.md lists the keys), and `warnings`.

    `offered` is the driver versions that the host's package source has. Raises `Refusal` for an impossible set.
    """
    catalogue = context.once(_catalogue, context.settings.get("gpufleet_catalogue"))
    driver = context.survey.get("nvidia_driver") or {}
    offered = driver.get("offered") if offered is None else offered
    offer = None if offered is None else tuple(version for version in offered if numbers(version))
    parts = {part for role in context.roles for part in ROLE_PARTS.get(role, ())}

    host = _host(catalogue, context.host, context.survey, context.settings, offer or ())
    members = (
        [name for name in _others(context) if _shares_spark(context, context.peers[name])] if "spark" in parts else []
    )
    cluster = [context.survey, *(context.peers[name] for name in members)]
    on_gpus = _runs_on_gpus(context, [context.host, *members])
    device = xgboost_device(context.settings, on_gpus)
    if "rapids" in context.roles or any("rapids" in peer for peer in cluster[1:]):
        parts.update(["rapids", "xgboost"] if on_gpus else ["xgboost"] if device else [])
    if "spark" in parts and "spark" not in context.roles:
        host = _with_foreign_spark(host, context, cluster)

    def placed(host: Host) -> Host:
        return replace(host, offers_gpus=_offers_gpus(context, host.name))

    def read_peers() -> list[Host]:
        peers = _others(context).items()
        return [replace(placed(_peer(catalogue, n, context.peers[n], n in members)), count=count) for n, count in peers]

    flavour = context.settings.get("nvidia_driver_kernel_module")
    request = Request(
        catalogue, placed(host), frozenset(parts), read_peers, offer, flavour, driver.get("kernel_module")
    )
    # Hosts that are alike get the same answer, unless it has messages, which name the host.
    kind = context.host in context.peers and context.once(_kind_of, context.host)
    question = (replace(request, host=replace(request.host, name=""), read_peers=tuple), sorted(context.roles))
    answers = context.once(_answers, gpu_hosts(context), catalogue)
    key = repr((question, device, kind, "spark" in context.survey))
    resolution = answers.get(key) or solve(replace(request, xgboost_device=device))
    if resolution.ok and not resolution.warnings:
        answers[key] = resolution
    if not resolution.ok:
        raise Refusal(*resolution.conflicts)
    return {**resolution.parts, "warnings": resolution.warnings}


def _catalogue(peers: Peers, additions: object) -> Catalogue:
    return Catalogue(additions)


def _answers(peers: Peers, with_gpus: list[str] | None, catalogue: Catalogue) -> dict[str, Resolution]:
    """Starts empty, and `stack` fills it."""
    return {}


def _kind_of(peers: Peers, name: str) -> str:
    """All that the resolver reads of a peer's survey."""
    survey = peers[name]
    system = [survey["os"].get(key) for key in ("id", "family", "version", "arch", "glibc")]
    gpus = survey.get("gpus") or {}
    hardware = (list(dict.fromkeys(cards_of(gpus))), bool(gpus.get("nvswitches")))
    spark = (_spark_of(survey), _found(survey, "rapids", "scala"), [role for role in ROLE_PARTS if role in survey])
    return repr((system, hardware, spark, _installed(survey), survey.get("pins")))


def _by_kind(peers: Peers, with_gpus: list[str] | None) -> list[list[str]]:
    offering, found = set(with_gpus or ()), defaultdict(list)
    for name in sorted(peers):
        found[_kind_of(peers, name), name in offering].append(name)
    return list(found.values())


def _others(context: Context) -> dict[str, int]:
    """One peer of each kind, other than this host, and how many it stands for."""
    kinds, found = context.once(_by_kind, gpu_hosts(context)), {}
    for names in kinds:
        has_own = names[min(bisect_left(names, context.host), len(names) - 1)] == context.host
        if first := next((name for name in names[:2] if name != context.host), None):
            found[first] = len(names) - has_own
    return dict(sorted(found.items()))


def gpu_hosts(context: Context) -> list[str] | None:
    """The hosts whose GPUs run Spark's executors, or None where the play does not name them."""
    settings = context.settings
    if "spark" not in context.roles:
        return settings.get("rapids_gpu_hosts")
    return settings["spark_gpu_hosts"] if settings.get("spark_master_host") else None


def _offers_gpus(context: Context, name: str) -> bool:
    """Before the Spark play names the GPU workers, the hosts that get a driver stand for them."""
    if (named := gpu_hosts(context)) is not None:
        return name in context.as_set(named)
    return "spark" not in context.roles or "nvidia_driver" in context.peers.get(name, context.survey)


def _runs_on_gpus(context: Context, cluster: list[str]) -> bool:
    """Whether the cluster gets the RAPIDS plugin. A standalone one with only CPU workers is not held to its limits."""
    if "spark" not in context.roles:
        return True
    has_gpus = bool(gpu_hosts(context)) or any(_offers_gpus(context, name) for name in cluster)
    return has_gpus and context.settings.get("rapids_state") != "absent"


def xgboost_device(settings: Mapping[str, Any], on_gpus: bool) -> str | None:
    """What XGBoost is to train on, or None if it is not wanted."""
    wanted = settings.get("rapids_xgboost")
    if wanted is False or (wanted is None and settings.get("rapids_xgboost_version") is None):
        return None
    if settings.get("rapids_state") == "absent":
        return None
    return "gpu" if on_gpus and settings.get("rapids_xgboost_device") != "cpu" else "cpu"


def _found(survey: Survey, collector: str, key: str = "version") -> str | None:
    value = (survey.get(collector) or {}).get(key)
    return str(value) if value and numbers(str(value)) else None


def _installed(survey: Survey) -> dict[str, str]:
    found = {part: _found(survey, part) for part in ("cuda", "jdk", "spark", "rapids")}
    found["xgboost"] = _found(survey, "rapids", "xgboost")
    if "nvidia_driver" in survey:
        found["driver"] = _found(survey, "nvidia_driver")
    else:
        found["driver"] = _found(survey.get("gpus") or {}, "smi", "driver_version")
    return {part: version for part, version in found.items() if version}


def _gpus(catalogue: Catalogue, survey: Survey) -> tuple[Gpu, ...]:
    found = survey.get("gpus") or {}
    nvswitch = bool(found.get("nvswitches"))
    return tuple(identify(catalogue, *card)._replace(nvswitch=nvswitch) for card in dict.fromkeys(cards_of(found)))


def _host(
    catalogue: Catalogue, name: str, survey: Survey, settings: Mapping[str, Any], offered: Iterable[str] = ()
) -> Host:
    system, installed = survey["os"], _installed(survey)
    values = {part: settings.get(setting) for part, setting in SETTINGS.items()}
    return Host(
        name=name,
        system=system_name(f"{'el' if system['family'] == 'el' else system['id']} {system['version']}"),
        arch=system["arch"],
        glibc=system.get("glibc") or None,
        gpus=_gpus(catalogue, survey),
        pins=read_pins(catalogue, values, [*installed.values(), *offered]),
        installed=installed,
        driver_source=settings.get("nvidia_driver_source") or "nvidia",
    )


def _peer(catalogue: Catalogue, name: str, survey: Survey, in_cluster: bool) -> Host:
    """Outside the Spark cluster a peer's pins bind nobody else, so a mistake in them is that host's alone."""
    try:
        host = _host(catalogue, name, survey, survey.get("pins", {}) if in_cluster else {})
    except Refusal as refusal:
        raise Refusal(*(item._replace(cause=f"On {name}, {item.cause}") for item in refusal.problems)) from None
    return replace(host, in_cluster=in_cluster, foreign_spark=None if "spark" in survey else _spark_of(survey))


def _spark_of(survey: Survey) -> str | None:
    return _found(survey, "rapids", "spark") or _found(survey, "spark")


def _shares_spark(context: Context, peer: Survey) -> bool:
    """Hosts whose Spark gpufleet installs are one cluster; the others are one for each Spark found on them."""
    if "spark" in context.roles or "spark" in context.survey:
        return "spark" in peer
    versions = {_spark_of(context.survey), _spark_of(peer)} - {None}
    return "rapids" in peer and "spark" not in peer and len(versions) < 2


def _with_foreign_spark(host: Host, context: Context, surveys: list[Survey]) -> Host:
    """Spark is a fact on this host and not a choice. A NodeManager may have none, so its peers are asked too."""
    for survey in surveys:
        if version := _spark_of(survey):
            return replace(host, foreign_spark=version, scala=_found(survey, "rapids", "scala"))
    pin = host.pins.get("spark")
    if pin is None or len(numbers(pin.text)) < 3:
        cause = f"No Spark was found on {context.host} or its peers, and the RAPIDS plugin must match it to the patch."
        raise Refusal(Problem("spark_not_found", cause, 'Install Spark, or set spark_version in full, as in "3.5.4".'))
    return replace(host, foreign_spark=pin.text)
