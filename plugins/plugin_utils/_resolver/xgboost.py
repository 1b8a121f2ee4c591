"""Rules for XGBoost4J-Spark. It is optional: unless it is pinned or installed, no other part yields to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .catalogue import Entry
from .maven import artifacts
from .model import Choice, Family, Finding, Request
from .rapids import suits_gpus
from .spark import scala
from .spelling import Pin, numbers

NONE = ""


def _known(request: Request) -> list[str]:
    versions = request.catalogue.preferred("xgboost")
    return versions if "xgboost" in request.near or request.xgboost_device else [*versions, NONE]


def _missing(request: Request, pin: Pin) -> Finding:
    known = ", ".join(sorted(request.catalogue.preferred("xgboost"), key=numbers))
    cause = f"The catalogue has no XGBoost {pin.text}. It has {known}."
    return Finding("unknown_version", cause, "Add another to gpufleet_catalogue.xgboost.")


def _asked_for(request: Request) -> bool:
    return "xgboost" in request.near or any("xgboost" in host.pins for host in request.kinds)


def _suits_spark(release: Entry, spark: str) -> bool:
    have, highest = numbers(spark)[:3], numbers(release["max_spark"])
    excluded = map(numbers, release.get("not_spark", ()))
    return numbers(release["min_spark"]) <= have and have[: len(highest)] <= highest and have not in excluded


def _check(request: Request, choice: Choice) -> Iterator[Finding]:
    name, release = f"XGBoost {choice['xgboost']}", request.catalogue.get("xgboost", choice["xgboost"])
    if not release:
        return
    spark = choice["spark"]
    language = scala(request, spark)
    if not _suits_spark(release, spark):
        yield Finding("xgboost_spark", f"{name} does not work with Spark {spark}.")
    elif request.xgboost_device == "gpu" and language not in release["gpu_scala"]:
        cause = f"{name} has no GPU build for Scala {language}, as in Spark {spark}: on GPUs it needs Spark 3."
        yield Finding("xgboost_cpu_only", cause, "To train on the CPU, set rapids_xgboost_device to cpu.")
    elif language not in release["scala"]:
        yield Finding("xgboost_spark", f"{name} has no build for Scala {language}, as in Spark {spark}.")
    elif request.xgboost_device == "cpu":
        return
    elif language in release["gpu_scala"]:
        yield from suits_gpus(request, "xgboost", name, release)
    elif _asked_for(request) and any(host.gpus for host in request.kinds):
        cause = f"{name} has no GPU build for Scala {language}, as in Spark {spark}, so it trains on the CPU."
        yield Finding("xgboost_cpu_only", cause, 'Set spark_version to "3.5" to train on GPUs.', fatal=False)


def _describe(request: Request, choice: Choice) -> dict[str, Any]:
    version, language = choice["xgboost"], scala(request, choice["spark"])
    release = request.catalogue.get("xgboost", version)
    names = ("xgboost4j-spark", "xgboost4j") if release.get("split_jars") else ("xgboost4j-spark",) if version else ()
    on_gpu = language in release.get("gpu_scala", ()) and request.xgboost_device != "cpu"

    def jars(flavour: str) -> list[dict[str, Any]]:
        return artifacts(request.catalogue, *(f"ml.dmlc:{name}{flavour}_{language}:{version}" for name in names))

    return {
        "xgboost": version or None,
        "xgboost_gpu": on_gpu,
        "xgboost_artifacts": jars("-gpu" if on_gpu else ""),
        "xgboost_cpu_artifacts": jars(""),
    }


FAMILY = Family(_known, _check, _describe, _missing)
