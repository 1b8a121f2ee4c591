"""Rules for the RAPIDS plugin for Spark."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .catalogue import Entry
from .driver import ceiling, reaches
from .maven import artifacts
from .model import Choice, Family, Finding, Request
from .spark import has_shim, scala
from .spelling import Pin, is_vendor_build, numbers


def suits_gpus(request: Request, part: str, name: str, release: Entry) -> Iterator[Finding]:
    """The limits that a jar's native code puts on every GPU and driver in the cluster."""
    lowest, highest = release["min_capability"], release.get("max_capability")
    for host in (host for host in request.kinds if host.offers_gpus):
        for gpu in dict.fromkeys(host.gpus):
            have = f"the {gpu.name}{host.where} has {gpu.capability}"
            if gpu.capability and numbers(gpu.capability) < numbers(lowest):
                yield Finding(f"{part}_gpu", f"{name} needs compute capability {lowest}, and {have}.")
            elif gpu.capability and highest and numbers(gpu.capability) > numbers(highest):
                yield Finding(f"{part}_gpu", f"{name} was built for compute capability up to {highest}, and {have}.")
        driver = ceiling(request, host)
        if driver and not reaches(driver, release["min_driver"]):
            cause = f"{name} needs driver {release['min_driver']} or newer, not {driver}{host.where}."
            yield Finding(f"{part}_driver", cause)


def _known(request: Request) -> list[str]:
    return request.catalogue.preferred("rapids")


def _missing(request: Request, pin: Pin) -> Finding:
    cause = f"The catalogue has no RAPIDS {pin.text}. It has {', '.join(sorted(_known(request), key=numbers))}."
    return Finding("unknown_version", cause, "Add another to gpufleet_catalogue.rapids.")


def _has_cloudera_shim(release: Entry, spark: str) -> bool:
    return any(build in spark for build in release.get("cloudera", ()))


def _suits_spark(request: Request, name: str, release: Entry, spark: str) -> Iterator[Finding]:
    if scala(request, spark) not in release["scala"]:
        yield Finding("rapids_spark", f"{name} has no build for Scala {scala(request, spark)}, as in Spark {spark}.")
    elif _has_cloudera_shim(release, spark):
        return
    elif not has_shim(release, spark):
        yield Finding("rapids_spark", f"{name} does not support Spark {spark}, only {', '.join(release['spark'])}.")
    elif is_vendor_build(spark):
        cause = f"{name} has no shim for the build {spark}, so it is told to use Apache Spark's."
        yield Finding("shim_override", cause, "NVIDIA does not test this pair: try your own queries.", fatal=False)


def _check(request: Request, choice: Choice) -> Iterator[Finding]:
    name, release = f"RAPIDS {choice['rapids']}", request.catalogue.get("rapids", choice["rapids"])
    if not release:
        return
    yield from _suits_spark(request, name, release, choice["spark"])
    yield from suits_gpus(request, "rapids", name, release)
    for host in request.kinds:
        if host.glibc and numbers(host.glibc) < numbers(release["glibc"]):
            yield Finding("rapids_glibc", f"{name} needs glibc {release['glibc']}, not {host.glibc}{host.where}.")
        if host.arch not in release["classifiers"]:
            yield Finding("rapids_arch", f"{name} has no build for {host.arch}{host.where}.")


def _describe(request: Request, choice: Choice) -> dict[str, Any]:
    version, spark, catalogue = choice["rapids"], choice["spark"], request.catalogue
    # A release that is installed but not in the catalogue is taken to be packaged like the default one.
    release = catalogue.get("rapids", version) or catalogue.get("rapids", _known(request)[0])
    classifier = release["classifiers"].get(request.host.arch) or None
    plugin = f"com.nvidia:rapids-4-spark_{scala(request, spark)}:{version}" + (f":{classifier}" if classifier else "")
    cloudera = _has_cloudera_shim(release, spark)
    shim = "spark" + "".join(map(str, numbers(spark)[:3])) + ("cdh" if cloudera else "")
    provider = f"com.nvidia.spark.rapids.shims.{shim}.SparkShimServiceProvider"
    return {
        "rapids": version,
        "rapids_classifier": classifier,
        "rapids_shim": shim,
        "rapids_shim_override": provider if is_vendor_build(spark) and not cloudera else None,
        "rapids_artifacts": artifacts(catalogue, plugin, *release.get("extra_jars", ())),
    }


FAMILY = Family(_known, _check, _describe, _missing)
