"""Where a Spark release comes from, and where it goes."""

from __future__ import annotations

from typing import Any

from ...module_utils._core.checksum import parse_checksum
from ...module_utils._core.report import Problem, Refusal
from ...module_utils._spark.collect import LINK
from .._core.planning import Context, source
from .._resolver.versions import stack

# Apache's `pyspark` package holds a whole Spark, arranged for pip. This is the tarball's arrangement.
FROM_PYSPARK = {
    "bin": "deps/bin",
    "sbin": "deps/sbin",
    "jars": "deps/jars",
    "data": "deps/data",
    "licenses": "deps/licenses",
    "examples/src/main/python": "deps/examples",
    "python/lib": "lib",
    "python/pyspark": "pyspark",
}


def release(context: Context) -> tuple[str, str, dict[str, Any] | None]:
    """The version, its folder, and the arguments for `artifact` unless the host has it."""
    parts, settings, found = stack(context), context.settings, context.survey["spark"]
    version = parts["spark"]
    unpack: dict[str, Any] = {"requires": ["bin/spark-class", f"jars/spark-core_*-{version}.jar"]}
    if settings["spark_archive"]:
        if not settings["spark_archive_checksum"] or settings["spark_version"] is None:
            cause = "spark_archive is set without spark_archive_checksum or spark_version."
            raise Refusal(Problem("inventory_spark_archive", cause, "Set all three."))
        checksum = parse_checksum(settings["spark_archive_checksum"], "spark_archive_checksum")
        home = f"{LINK}-{version}-{checksum.digest[:8]}"
        request = {**source(settings["spark_archive"]), "checksum": str(checksum)}
    else:
        home = found["home"] if found["version"] == version else f"{LINK}-{version}"
        request = {
            "name": f"pyspark-{version}.tar.gz",
            "pypi": f"pyspark=={version}",
            "checksum": parts["spark_checksum"],
        }
        unpack["layout"] = FROM_PYSPARK
    if home in found["homes"]:
        return version, home, None
    if not request["checksum"]:
        remedy = "Add it through gpufleet_catalogue, or set spark_archive and spark_archive_checksum."
        raise Refusal(Problem("checksum_unknown", f"No checksum is known for Spark {version}.", remedy))
    return version, home, {**request, "unpack": {**unpack, "into": home}}
