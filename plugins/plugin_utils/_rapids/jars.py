"""Which jars a host is to have in /opt/rapids."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ...module_utils._core.checksum import parse_checksum
from ...module_utils._core.report import Problem, Refusal
from ...module_utils._rapids.collect import version_among
from ...module_utils._rapids.paths import HOME
from .._core.maven import Coordinates
from .._core.planning import Context, Peers
from .._resolver.versions import stack, xgboost_device

Jar = Mapping[str, Any]


def name_of(jar: Jar) -> str:
    return Coordinates.parse(jar["coordinates"]).file_name


def path_of(jar: Jar) -> str:
    return f"{HOME}/{name_of(jar)}"


@dataclass(frozen=True)
class Jars:
    parts: Mapping[str, Any]
    """The resolver's answer."""
    plugin: list[Jar]
    bundled: list[str]
    """The distribution's own plugin, which takes the place of `plugin`."""
    xgboost: list[Jar]
    s3: list[Jar]

    @property
    def all(self) -> list[Jar]:
        return [*self.plugin, *self.xgboost, *self.s3]

    def for_every_job(self, sparks_own: list[str]) -> list[str]:
        """XGBoost's GPU build needs the plugin beside it."""
        return _behind(sparks_own, [*([] if self.parts.get("xgboost_gpu") else self.xgboost), *self.s3])

    def for_gpu_jobs(self, sparks_own: list[str]) -> list[str]:
        apart = [path for path in self.bundled if PurePosixPath(path).parent.name != "jars"]
        return [*apart, *map(path_of, self.plugin), *_behind(sparks_own, [*self.xgboost, *self.s3])]


def _behind(sparks_own: list[str], jars: list[Jar]) -> list[str]:
    """An extra classpath precedes Spark's jars, and from there the AWS SDK's old SLF4J would silence every log."""
    return [*sparks_own, *map(path_of, jars)] if jars else []


def _any_foreign_spark(peers: Peers) -> Any:
    found = (survey.get("rapids", {}).get("distribution") for survey in peers.values())
    return next((spark for spark in found if spark and not spark["managed"]), None)


def _bundled(context: Context, version: str) -> list[str]:
    """A NodeManager without a Spark of its own gets the plugin from the client's."""
    spark = context.survey["rapids"]["distribution"] or context.once(_any_foreign_spark)
    paths: list[str] = spark["bundled"] if spark and "spark" not in context.roles else []
    if any(version_among("rapids-4-spark", [path]) != version for path in paths) or len(paths) > 1:
        cause = f"RAPIDS {version} is wanted, but Spark bundles {', '.join(paths)}, and two plugins abort every job."
        raise Refusal(Problem("plugin_bundled", cause, "Unset rapids_version, and leave Spark one such jar or none."))
    return paths


def _s3(context: Context, parts: Mapping[str, Any]) -> list[Jar]:
    if not context.settings["rapids_s3"]:
        return []
    if not parts["s3_artifacts"]:
        cause = f"The catalogue does not know the Hadoop of Spark {parts['spark']}, which the S3A jars must match."
        remedy = "A distribution brings its own S3A: unset rapids_s3. Else add it to gpufleet_catalogue.spark_series."
        raise Refusal(Problem("hadoop_unknown", cause, remedy))
    return list(parts["s3_artifacts"])


def choose(context: Context) -> Jars:
    parts = stack(context)
    on_gpus = "rapids" in parts
    device = xgboost_device(context.settings, on_gpus)
    if device == "cpu" and context.settings["rapids_xgboost_device"] == "gpu":
        cause = "rapids_xgboost_device is gpu, but no Spark worker is in the group gpu."
        raise Refusal(Problem("inventory_xgboost_device", cause, "Add one, or set rapids_xgboost_device to auto."))
    bundled = _bundled(context, parts["rapids"]) if on_gpus else []
    plugin = parts["rapids_artifacts"] if on_gpus and not bundled else []
    return Jars(parts, plugin, bundled, parts["xgboost_artifacts"] if device else [], _s3(context, parts))


def is_placed(jar: Jar, placed: Mapping[str, str | None]) -> bool:
    verified = placed.get(name_of(jar))
    return bool(verified) and (not jar["checksum"] or verified == str(parse_checksum(jar["checksum"])))


def request(jar: Jar) -> dict[str, Any]:
    """Arguments for `artifact`."""
    source = {"name": name_of(jar), "maven": jar["coordinates"], "checksum": jar["checksum"]}
    return {**source, "dest": path_of(jar), "receipt": True}
