"""What a user who submits jobs needs: Spark's configuration, and its commands on PATH."""

from __future__ import annotations

import shlex
from typing import Any

from ...module_utils._core.files import MARK
from ...module_utils._spark.collect import CONF, ENVIRONMENT_HOOK, LINK
from .._core import properties
from .._rapids import jars, s3
from .._rapids.jobs import CLASSPATHS, joined
from .cluster import USER, Cluster

COMMANDS = {name: f"/usr/local/bin/{name}" for name in ("spark-submit", "spark-shell", "spark-sql", "pyspark")}
ENVIRONMENT = f"{CONF}/spark-env.sh"
DEFAULTS = f"{CONF}/spark-defaults.conf"
HADOOP_SITE = f"{CONF}/core-site.xml"
PROFILE = "/etc/profile.d/gpufleet-spark.sh"

# When a worker is drained, its executors finish their tasks, hand their blocks to the others, and end.
DRAINABLE = {"spark.decommission.enabled": True, "spark.storage.decommission.enabled": True}


def secret_file(path: str, settings: dict[str, Any], secret: str) -> dict[str, Any]:
    """Properties with authentication on, for the members of the group alone."""
    content = properties.render({**settings, "spark.authenticate": True, "spark.authenticate.secret": secret})
    return {"path": path, "secret_content": content, "group": USER, "mode": "0640"}


def _command(name: str) -> dict[str, Any]:
    script = f"""#!/bin/sh
# {MARK}
if [ ! -r {DEFAULTS} ]; then
  echo "{name}: you are not in the group {USER}. Ask to be added to spark_users, then log in again." >&2
  exit 1
fi
export SPARK_HOME={LINK}
exec {LINK}/bin/{name} "$@"
"""
    return {"path": COMMANDS[name], "content": script, "mode": "0755"}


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
    environment = {"JAVA_HOME": java_home, "SPARK_LOCAL_IP": cluster.address}
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in environment.items())
    return {"path": ENVIRONMENT, "content": f"# {MARK}\n{exports}"}


def client(cluster: Cluster, home: str, java_home: str, secret: str) -> dict[str, Any]:
    added, keys = _from_rapids(cluster)
    defaults = {"spark.master": cluster.url, **DRAINABLE, **cluster.context.settings["spark_properties"], **added}
    key_files = [{"path": HADOOP_SITE, "secret_content": keys, "group": USER, "mode": "0640"}] if keys else []
    return {
        "absent_paths": [] if keys else [HADOOP_SITE],
        "links": [{"path": LINK, "target": home}],
        "files": [
            environment_file(cluster, java_home),
            secret_file(DEFAULTS, defaults, secret),
            # Programs that start Spark from SPARK_HOME, such as notebooks, find the configuration too.
            {"path": f"{home}/{ENVIRONMENT_HOOK}", "content": f"# {MARK}\nSPARK_CONF_DIR={CONF}\n. {ENVIRONMENT}\n"},
            {"path": PROFILE, "content": f"# {MARK}\nexport SPARK_HOME={LINK}\n"},
            *key_files,
            *map(_command, COMMANDS),
        ],
    }
