"""S3A's settings. Without keys, Hadoop's own chain of providers ends in the instance's profile."""

from __future__ import annotations

import html
from collections.abc import Iterator
from typing import Any

from ...module_utils._core.report import Problem
from .._core.planning import Context, Settings
from .._core.rendering import render

KEYS = ("rapids_s3_access_key", "rapids_s3_secret_key")


def properties(settings: Settings) -> dict[str, Any]:
    """Nothing here is secret. Stores other than Amazon's seldom have a host name for each bucket."""
    found = {
        "spark.hadoop.fs.s3a.endpoint": settings["rapids_s3_endpoint"],
        "spark.hadoop.fs.s3a.path.style.access": True if settings["rapids_s3_endpoint"] else None,
        "spark.hadoop.fs.s3a.endpoint.region": settings["rapids_s3_region"],
    }
    return {name: value for name, value in found.items() if value is not None}


def key_file(settings: Settings) -> str | None:
    """Hadoop's core-site.xml. As Spark properties, keys would be on a driver's command line in cluster mode."""
    if not (settings["rapids_s3"] and all(settings[name] for name in KEYS)):
        return None
    access, secret = (html.escape(settings[name].strip(), quote=False) for name in KEYS)
    return render("rapids", "core-site.xml", access_key=access, secret_key=secret)


def problems(context: Context, managed: bool) -> Iterator[Problem]:
    settings = context.settings
    given = [name for name in KEYS if settings[name]]
    if len(given) == 1:
        yield Problem(
            "inventory_s3_keys", f"Only {given[0]} is set.", "Set both keys, or none for the instance's profile."
        )
    elif given and not settings["rapids_s3"]:
        yield Problem("inventory_s3_keys", "S3 keys are set, but rapids_s3 is not.", "Set rapids_s3 to true.")
    elif given and not managed:
        cause = "S3 keys are set, but this Spark's configuration is not gpufleet's to write."
        yield Problem("inventory_s3_keys", cause, "Put them in a Hadoop credential store, or use an instance profile.")
    if "@" in (settings["rapids_s3_endpoint"] or ""):
        yield Problem("inventory_s3_keys", "rapids_s3_endpoint holds a login.", "Give the keys in their own variables.")
