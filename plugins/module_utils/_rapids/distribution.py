"""Finds a host's Spark, whoever installed it, and reads what GPU jobs must keep from its configuration."""

import os
import re
from glob import escape, glob
from pathlib import Path
from typing import Any, Iterator

from .._spark.collect import CONF, LINK, release_in
from .._yarn_gpu.site import Site

COMMANDS = ("spark-shell", "spark-submit", "pyspark", "spark-sql")
CLOUDERA_COMMANDS = ("spark3-shell", "spark3-submit", "pyspark3")
USUAL_HOMES = (
    "/opt/cloudera/parcels/SPARK3/lib/spark3",
    "/opt/cloudera/parcels/CDH/lib/spark3",
    "/usr/lib/spark",
    "/opt/spark",
    "/usr/local/spark",
)
USUAL_HADOOP_CONF = ("/etc/hadoop/conf", "/opt/hadoop/etc/hadoop", "/usr/local/hadoop/etc/hadoop")
CLOUDERA_NODEMANAGERS = "/var/run/cloudera-scm-agent/process/*-yarn-NODEMANAGER/yarn-site.xml"
YARN_LIMITS = {
    "container_mib": "yarn.scheduler.maximum-allocation-mb",
    "container_cores": "yarn.scheduler.maximum-allocation-vcores",
    "step_mib": "yarn.scheduler.minimum-allocation-mb",
    "node_mib": "yarn.nodemanager.resource.memory-mb",
    "node_cores": "yarn.nodemanager.resource.cpu-vcores",
}
# Only these leave the host: the file may also hold secrets.
READ = re.compile(
    r"spark\.(master|plugins|jars|kryo\.registrator|(driver|executor)\.extraClassPath|rapids\..*|task\.cpus"
    r"|executor\.(cores|memory|memoryOverhead|pyspark\.memory)|memory\.offHeap\.size)"
)


def _homes(module: Any) -> Iterator[str]:
    yield LINK
    for command in filter(None, map(module.get_bin_path, ("spark3-submit", "spark-submit"))):
        prefix = os.path.dirname(os.path.dirname(os.path.realpath(command)))
        yield from (f"{prefix}/lib/spark3", f"{prefix}/lib/spark", prefix)
    yield from filter(None, [os.environ.get("SPARK_HOME"), *USUAL_HOMES])


def read_defaults(path: str) -> "dict[str, str]":
    """The properties that `READ` names, from a file in Java's format."""
    text = Path(path).read_text(encoding="utf-8-sig", errors="replace") if os.path.isfile(path) else ""
    text = re.sub(r"(?m)^[ \t]*[#!].*", "", text)
    lines = re.findall(r"(?m)^[ \t]*([^\s=:]+)[ \t]*[=:]?(.*)", re.sub(r"\\\n[ \t]*", "", text))
    return {name: re.sub(r"\\(.)", r"\1", value.strip()) for name, value in lines if READ.fullmatch(name)}


def _describe(module: Any, home: str) -> "dict[str, Any]":
    managed, cloudera = home == LINK, os.path.basename(home) == "spark3"
    if cloudera:  # Its own commands set up the environment.
        parcel = os.path.dirname(os.path.dirname(home))
        commands = {name: module.get_bin_path(name) or f"{parcel}/bin/{name}" for name in CLOUDERA_COMMANDS}
    else:
        commands = {name: "{}/bin/{}".format("/usr/local" if managed else home, name) for name in COMMANDS}
    conf = CONF if managed else "/etc/spark3/conf" if cloudera else f"{home}/conf"
    return {
        "home": home,
        "managed": managed,
        "commands": commands,
        "defaults": read_defaults(f"{conf}/spark-defaults.conf"),
        "bundled": sorted(glob(f"{escape(home)}/*/rapids-4-spark_*.jar")),
    }


def find_spark(module: Any, given: "str | None") -> "dict[str, Any] | None":
    """Spark 2, which Cloudera keeps beside Spark 3, does not count."""
    for home in [os.path.normpath(given)] if given else _homes(module):
        release = release_in(home)
        if release and not release["version"].startswith("2."):
            return {**release, **_describe(module, home)}
    return None


def find_yarn(given: "str | None") -> "dict[str, Any] | None":
    """The limits that this host's files state. Cloudera keeps a NodeManager's apart from the clients'."""
    folders = [given] if given else [*filter(None, [os.environ.get("HADOOP_CONF_DIR")]), *USUAL_HADOOP_CONF]
    folder = next((folder for folder in folders if os.path.isfile(f"{folder}/yarn-site.xml")), None)
    if folder is None:
        return None
    limits: dict[str, Any] = {"conf_dir": folder}
    for path in [f"{folder}/yarn-site.xml", *sorted(glob(CLOUDERA_NODEMANAGERS), key=os.path.getmtime)[-1:]]:
        site = Site.read(path)
        values = {key: site.value(name) for key, name in YARN_LIMITS.items()}
        limits.update({key: int(text) for key, text in values.items() if re.fullmatch("[0-9]{1,18}", text)})
    return limits
