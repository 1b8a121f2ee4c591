"""Jars by their Maven coordinates, GROUP:ARTIFACT:VERSION[:CLASSIFIER]."""

from __future__ import annotations

from typing import NamedTuple


class Coordinates(NamedTuple):
    group_id: str
    artifact_id: str
    version: str
    classifier: str = ""

    @classmethod
    def parse(cls, text: str) -> Coordinates:
        return cls(*text.split(":"))

    @property
    def file_name(self) -> str:
        return "-".join(filter(None, self[1:])) + ".jar"

    def url(self, repository: str) -> str:
        folders = [*self.group_id.split("."), self.artifact_id, self.version]
        return "/".join([repository.strip().rstrip("/"), *folders, self.file_name])
