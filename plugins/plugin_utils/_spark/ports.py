"""The ports on which Spark answers without asking for the secret."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .._core.settings import LAST_PORT
from .cluster import Cluster

DRIVER_PAGE = ("spark.ui.port", 4040, "spark.port.maxRetries", 16)
CONNECT = ("spark.connect.grpc.binding.port", 15002, "spark.connect.grpc.port.maxRetries", 0)
"""A port's property and its default, then the same for how many higher ports Spark tries while it is taken."""


def _number(properties: Mapping[str, Any], name: str, default: int, least: int) -> int:
    text = str(default if properties.get(name) is None else properties[name]).strip()
    if not text.isdecimal() or not least <= int(text) <= LAST_PORT:
        cause = f"{name} is {text!r}, so the firewall cannot tell which port to guard."
        raise Refusal(Problem("inventory_spark_property", cause, f"Give a number from {least} to {LAST_PORT}."))
    return int(text)


def _of_jobs(properties: Mapping[str, Any]) -> Iterator[str]:
    has_page = str(properties.get("spark.ui.enabled")).lower() != "false"
    for name, default, retries_name, retries in [DRIVER_PAGE] * has_page + [CONNECT]:
        first = _number(properties, name, default, 1)
        yield f"{first}-{min(first + _number(properties, retries_name, retries, 0), LAST_PORT)}"


def _kinds(cluster: Cluster) -> list[str]:
    return ["master"] * cluster.is_master + ["worker"] * cluster.is_worker


def guarded(cluster: Cluster) -> list[str]:
    """Those of jobs, of the host's daemons, and of a daemon that is still installed although no group asks for it."""
    settings, kinds = cluster.context.settings, _kinds(cluster)
    own = settings["spark_properties"]
    on_gpus = {**own, **(settings.get("rapids_properties") or {})}
    pages = cluster.context.survey["spark"]["pages"]
    return [
        *(port for properties in ({}, own, on_gpus) for port in _of_jobs(properties)),
        *(str(settings[f"spark_{kind}_web_port"]) for kind in kinds),
        *(str(page["port"]) for kind in pages if kind not in kinds for page in pages[kind]),
    ]


def being_left(cluster: Cluster) -> list[str]:
    """Those that a daemon has until it restarts on another."""
    settings, pages = cluster.context.settings, cluster.context.survey["spark"]["pages"]
    present = ((kind, page["port"]) for kind in _kinds(cluster) for page in pages[kind])
    return sorted({str(port) for kind, port in present if port != settings[f"spark_{kind}_web_port"]})
