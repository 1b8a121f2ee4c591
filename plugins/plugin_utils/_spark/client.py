"""What a user who submits jobs needs: Spark's configuration, and its commands on PATH."""

from __future__ import annotations

from typing import Any

from ...module_utils._spark.collect import CONF, ENVIRONMENT_HOOK, LINK
from .._core.rendering import render
from .._rapids import jars, s3
from .._rapids.jobs import CLASSPATHS, joined
from .cluster import USER, Cluster

COMMANDS = {name: f"/usr/local/bin/{name}" for name in ("spark-submit", "spark-shell", "spark-sql", "pyspark")}
ENVIRONMENT = f"{CONF}/spark-env.sh"
DEFAULTS = f"{CONF}/spark-defaults.conf"
HADOOP_SITE = f"{CONF}/core-site.xml"
PROFILE = "/etc/profile.d/gpufleet-spark.sh"


def secret_file(path: str, content: str) -> dict[str, Any]:
    """For the members of the group alone."""
    return {"path": path, "secret_content": content, "group": USER, "mode": "0640"}


def _text(template: str, **values: Any) -> str:
    return render("spark", template, link=LINK, conf=CONF, group=USER, **values)


def _from_rapids(cluster: Cluster) -> tuple[dict[str, Any], str | None]:
    """What the role `rapids` adds to every job, on GPUs or not: properties, and Hadoop's file with the S3 keys."""
    settings = cluster.context.settings
    if "rapids" not in cluster.context.roles or settings["rapids_state"] == "absent":
        return {}, None
    own, paths = settings["spark_properties"], jars.choose(cluster.context).for_every_job([f"{LINK}/jars/*"])
    endpoint = s3.properties(settings) if settings["rapids_s3"] else {}
    classpaths = {name: joined(":", own.get(name), paths) for name in CLASSPATHS if paths}
    return {**endpoint, **own, **classpaths}, s3.key_file(settings)


def environment_file(cluster: Cluster, java_home: str) -> dict[str, Any]:
    return {"path": ENVIRONMENT, "content": _text("spark-env.sh", java_home=java_home, address=cluster.address)}


def client(cluster: Cluster, home: str, java_home: str, secret: str) -> dict[str, Any]:
    added, keys = _from_rapids(cluster)
    properties = {**cluster.context.settings["spark_properties"], **added}
    defaults = _text("spark-defaults.conf", master_url=cluster.url, properties=properties, secret=secret)
    return {
        "absent_paths": [] if keys else [HADOOP_SITE],
        "links": [{"path": LINK, "target": home}],
        "files": [
            environment_file(cluster, java_home),
            secret_file(DEFAULTS, defaults),
            {"path": f"{home}/{ENVIRONMENT_HOOK}", "content": _text("release-spark-env.sh")},
            {"path": PROFILE, "content": _text("profile.sh")},
            *([secret_file(HADOOP_SITE, keys)] if keys else []),
            *(
                {"path": path, "content": _text("command.sh", name=name), "mode": "0755"}
                for name, path in COMMANDS.items()
            ),
        ],
    }
