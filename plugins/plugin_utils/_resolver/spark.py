"""Rules for Spark, and what follows from its version: Scala, Hadoop and the AWS SDK."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import jdk
from .catalogue import Entry, from_default
from .maven import artifacts
from .model import Choice, Family, Finding, Request
from .spelling import Pin, is_vendor_build, numbers


def scala(request: Request, version: str) -> str:
    """The Scala that this Spark was built with. Every series from 4 on has 2.13."""
    usual = request.catalogue.series("spark_series", version).get("scala", "2.13")
    return request.host.scala or str(usual)


def has_shim(plugin: Entry, version: str) -> bool:
    """Whether a plugin release lists this Apache Spark. `3.5.0-9` stands for 3.5.0 to 3.5.9."""
    wanted = numbers(version)[:3]
    for span in plugin["spark"]:
        first, last = numbers(span), span.partition("-")[2]
        if first <= wanted <= ((*first[:2], int(last)) if last else first):
            return True
    return False


def _known(request: Request) -> list[str]:
    """Releases that no RAPIDS plugin supports come last, so that GPUs can be added later."""
    catalogue = request.catalogue
    versions = from_default([entry["version"] for entry in catalogue.all("spark")], numbers(catalogue.default("spark")))
    plugins = catalogue.all("rapids")[::-1]
    return sorted(versions, key=lambda version: not any(has_shim(plugin, version) for plugin in plugins))


def _missing(request: Request, pin: Pin) -> Finding:
    remedy = "Add it, with the checksum of its pyspark archive, to gpufleet_catalogue.spark."
    return Finding("unknown_version", f"The catalogue has no Spark {pin.text}.", remedy)


def _check(request: Request, choice: Choice) -> Iterator[Finding]:
    version = choice["spark"]
    majors = request.catalogue.series("spark_series", version).get("jdks")
    for host in request.kinds if majors else ():
        pin = host.pins.get("jdk")
        if major := pin.text if pin else host.installed.get("jdk"):
            yield from jdk.runs_spark(request, version, major, host.where)
        elif not host.foreign_spark and not set(majors or ()) & set(jdk.packaged(request, host) or majors or ()):
            cause = f"{host.system} packages no JDK that runs Spark {version}."
            yield Finding("jdk_not_packaged", cause, "Its JDK has to come from another source.", fatal=False)


def _describe(request: Request, choice: Choice) -> dict[str, Any]:
    version, catalogue = choice["spark"], request.catalogue
    # A distribution builds its Spark on a Hadoop of its own.
    series = {} if is_vendor_build(version) else catalogue.series("spark_series", version)
    hadoop, sdk = series.get("hadoop"), series.get("aws_sdk")
    return {
        "spark": version,
        "scala": scala(request, version),
        "spark_checksum": catalogue.get("spark", version).get("checksum"),
        "hadoop": hadoop,
        "aws_sdk": sdk and sdk.split(":")[2],
        "s3_artifacts": artifacts(catalogue, f"org.apache.hadoop:hadoop-aws:{hadoop}", sdk) if hadoop and sdk else [],
    }


FAMILY = Family(_known, _check, _describe, _missing)
