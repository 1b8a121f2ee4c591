"""The jars that gpufleet has placed, the host's Spark, and YARN's limits."""

import os
import re
from ctypes.util import find_library
from glob import glob
from typing import Any, Iterable

from .._core.processes import open_files
from .._core.receipts import placed_in
from .distribution import find_spark, find_yarn
from .paths import HOME, description


def version_among(artifact: str, jars: Iterable[str]) -> "str | None":
    matches = (re.match(artifact + r"_2\.1\d-(\d+\.\d+\.\d+)", os.path.basename(jar)) for jar in jars)
    return next((found.group(1) for found in matches if found), None)


def collect(module: Any, spark_home: "str | None", hadoop_conf: "str | None", openmp: bool) -> "dict[str, Any]":
    spark, placed = find_spark(module, spark_home), placed_in(HOME)
    in_java = open_files(["java"]) if placed else set()
    return {
        "version": version_among("rapids-4-spark", [*(spark["bundled"] if spark else ()), *placed]),
        "xgboost": version_among("xgboost4j-spark(?:-gpu)?", placed),
        "spark": spark and spark["version"],
        "scala": spark and spark["scala"],
        "distribution": spark,
        "yarn": find_yarn(hadoop_conf),
        "placed": placed,
        "in_use": [name for name in placed if os.path.realpath(f"{HOME}/{name}") in in_java],
        "jars": sorted(map(os.path.basename, glob(f"{HOME}/*.jar"))),
        "workers": description().get("workers", {}),
        "lacks_openmp": openmp and not find_library("gomp"),
    }
