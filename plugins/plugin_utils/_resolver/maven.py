"""Jars, in the form that the roles download them."""

from __future__ import annotations

from typing import Any

from .catalogue import Catalogue


def artifacts(catalogue: Catalogue, *coordinates: str) -> list[dict[str, Any]]:
    """Describe each GROUP:ARTIFACT:VERSION[:CLASSIFIER]."""
    jars = []
    for name in coordinates:
        group, artifact, version, *classifier = name.split(":")
        jars.append(
            {
                "coordinates": name,
                "group_id": group,
                "artifact_id": artifact,
                "version": version,
                "classifier": classifier[0] if classifier else None,
                "checksum": catalogue.get("jars", name).get("checksum"),
            }
        )
    return jars
