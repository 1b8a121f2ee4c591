"""The data files under data/, and the user's additions to them. docs/versions.md describes each section."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils._core.report import Problem, Refusal
from .spelling import numbers

Entry = Mapping[str, Any]

MOST_ENTRIES = 200


class Kind(NamedTuple):
    """What a field may hold: text that matches `pattern`, alone or in a list or mapping."""

    pattern: str
    example: str
    shape: type = str
    unquoted: tuple[type, ...] = (int,)
    """The kinds of YAML number that keep its meaning."""

    def many(self) -> Kind:
        return self._replace(example=f"[{self.example}]", shape=list)

    def by(self, key: str) -> Kind:
        return self._replace(example=f"{{{key}: {self.example}}}", shape=dict)


VERSION = Kind(r"\d{1,9}(\.\d{1,9}){0,4}", '"12.4"')
RELEASE = Kind(r"\d{1,4}(\.\d{1,4}){2}", '"13.6.0"')
SERIES = Kind(r"\d{1,4}\.\d{1,4}", '"12.0"')
CAPABILITY = Kind(r"\d{1,2}\.\d", "8.6", unquoted=(float,))
PCI_ID = Kind(r"[\da-f]{4}", '"2330"', unquoted=())
NAME = Kind(r"\w[\w .+-]{0,79}", "a short name")
COUNT = Kind(r"[1-9]\d{0,3}", "8")
FLAG = Kind("True|False", "true", bool)
ARCH = Kind("x86_64|aarch64", "x86_64 or aarch64")
MODULE = Kind("open|proprietary", "open or proprietary")
CHECKSUM = Kind(r"md5:[\da-f]{32}|sha1:[\da-f]{40}|sha256:[\da-f]{64}|sha512:[\da-f]{128}", "sha256:HEX")
JAR = Kind(r"\w[\w.-]*(:\w[\w.-]*){2,3}", "GROUP:ARTIFACT:VERSION")


class Section(NamedTuple):
    key: tuple[str, ...]
    """The fields that identify an entry. An addition with the same key updates it."""
    required: Mapping[str, Kind]
    optional: Mapping[str, Kind]


_LIMITS = {"min_driver": VERSION, "min_capability": CAPABILITY}
SECTIONS = {
    "architectures": Section(
        ("capability",),
        {"capability": CAPABILITY, "name": NAME, "min_driver": VERSION},
        {
            "last_branch": COUNT,
            "kernel_module": MODULE,
            "pci_ranges": Kind(r"[\da-f]{4}-[\da-f]{4}", '"2900-297f"').many(),
        },
    ),
    "gpus": Section(
        ("name",),
        {"name": NAME, "capability": CAPABILITY},
        {"pci_ids": PCI_ID.many(), "min_driver": VERSION, "kernel_module": MODULE},
    ),
    "instances": Section(
        ("family",),
        {"family": NAME, "gpu": NAME, "memory_gib": COUNT, "sizes": COUNT.by("48xlarge")},
        {"arch": ARCH, "nvswitch": NAME.many()},
    ),
    "systems": Section(
        ("name",), {"name": NAME, "glibc": SERIES, "jdks": COUNT.many()}, {"last_branch": COUNT.by("distro")}
    ),
    "drivers": Section(("version",), {"version": Kind(r"\d{3,4}(\.\d{1,4}){1,2}", '"580.95.05"')}, {"default": FLAG}),
    "cuda_series": Section(
        ("version",),
        {"version": SERIES, **_LIMITS, "max_capability": CAPABILITY, "max_gcc": VERSION},
        {"compatible_driver": VERSION, "lacks": CAPABILITY.many()},
    ),
    "cuda": Section(
        ("version", "arch"),
        {"version": RELEASE, "arch": ARCH, "url": Kind(r"(https?|file)://\S+", "a URL"), "checksum": CHECKSUM},
        {"min_driver": VERSION},
    ),
    "jdks": Section(("version",), {"version": COUNT}, {}),
    "spark_series": Section(
        ("version",), {"version": SERIES, "scala": SERIES, "jdks": COUNT.many()}, {"hadoop": RELEASE, "aws_sdk": JAR}
    ),
    "spark": Section(("version",), {"version": RELEASE, "checksum": CHECKSUM}, {"default": FLAG}),
    "rapids": Section(
        ("version",),
        {
            "version": RELEASE,
            "spark": Kind(RELEASE.pattern + r"(-\d{1,4})?", '"4.0.0-4"').many(),
            "scala": SERIES.many(),
            "classifiers": Kind(r"[\w-]*", "cuda12").by("x86_64"),
            "glibc": SERIES,
            **_LIMITS,
        },
        {"max_capability": CAPABILITY, "cloudera": VERSION._replace(pattern=r"[\d.]{9,40}").many()}
        | {"extra_jars": JAR.many(), "default": FLAG},
    ),
    "xgboost": Section(
        ("version",),
        {"version": RELEASE, "min_spark": VERSION, "max_spark": VERSION, "scala": SERIES.many()}
        | {"gpu_scala": SERIES.many(), **_LIMITS},
        {"not_spark": RELEASE.many(), "split_jars": FLAG, "default": FLAG},
    ),
    "jars": Section(("coordinates",), {"coordinates": JAR, "checksum": CHECKSUM}, {}),
}


@cache
def _shipped(section: str) -> dict[tuple[str, ...], Entry]:
    entries = json.loads((Path(__file__).parent / "data" / f"{section}.json").read_bytes())
    return {tuple(entry[field] for field in SECTIONS[section].key): entry for entry in entries}


class Catalogue:
    """The shipped entries, with `additions` (the setting `gpufleet_catalogue`) checked and laid over them."""

    def __init__(self, additions: object = None) -> None:
        self._amended: dict[str, dict[tuple[str, ...], Entry]] = {}
        if additions is not None and not isinstance(additions, Mapping):
            raise _invalid("", "must map sections to lists of entries")
        for section, entries in (additions or {}).items():
            if section not in SECTIONS:
                raise _invalid("", f"has no section {section!r}; its sections are {', '.join(SECTIONS)}")
            if not isinstance(entries, list) or len(entries) > MOST_ENTRIES:
                raise _invalid(f".{section}", f"must be a list of at most {MOST_ENTRIES} entries")
            self._amended[section] = dict(_shipped(section))
            for index, entry in enumerate(entries):
                self._add(section, f".{section}[{index}]", entry)

    def _add(self, name: str, where: str, given: object) -> None:
        section, table = SECTIONS[name], self._amended[name]
        kinds = {**section.required, **section.optional}
        if not isinstance(given, Mapping):
            raise _invalid(where, "must be a mapping")
        entry: dict[str, Any] = {"arch": "x86_64"} if name == "cuda" else {}
        for field, value in given.items():
            if field not in kinds:
                raise _invalid(where, f"has no field {field!r}; its fields are {', '.join(kinds)}")
            entry[field] = _read(kinds[field], f"{where}.{field}", value)
        key = tuple(entry.get(field, "") for field in section.key)
        entry = {**table.get(key, {}), **entry}
        if missing := [field for field in section.required if field not in entry]:
            raise _invalid(where, f"lacks {', '.join(missing)}")
        table[key] = entry

    def _table(self, section: str) -> Mapping[tuple[str, ...], Entry]:
        return self._amended.get(section) or _shipped(section)

    def all(self, section: str) -> list[Entry]:
        return list(self._table(section).values())

    def get(self, section: str, *key: str) -> Entry:
        """The entry with this key, or an empty one."""
        return self._table(section).get(key, {})

    def series(self, section: str, version: str) -> Entry:
        """The entry for a version's first two numbers, or an empty one."""
        return self.get(section, ".".join(version.split(".")[:2]))

    def default(self, section: str) -> str:
        """The newest version that is marked as a default."""
        return str(
            max((entry["version"] for entry in self.all(section) if entry.get("default")), key=numbers, default="")
        )

    def preferred(self, section: str) -> list[str]:
        return from_default([entry["version"] for entry in self.all(section)], numbers(self.default(section)))


def from_default(versions: list[str], default: tuple[int, ...]) -> list[str]:
    """From `default` back to the oldest, then the later ones, the lowest major version or driver branch first."""
    newest_first = sorted(versions, key=numbers, reverse=True)
    return sorted(newest_first, key=lambda item: numbers(item)[:1] if numbers(item)[: len(default)] > default else ())


def _read(kind: Kind, where: str, value: object) -> Any:
    if kind.shape is list and isinstance(value, list):
        return [_text(kind, where, item) for item in value]
    if kind.shape is dict and isinstance(value, Mapping):
        return {str(key): _text(kind, where, item) for key, item in value.items()}
    if kind.shape is bool and isinstance(value, bool):
        return value
    return _text(kind, where, value if kind.shape is str else None)


def _text(kind: Kind, where: str, value: object) -> str:
    if isinstance(value, (int, float)) and not isinstance(value, (bool, *kind.unquoted)):
        raise _invalid(where, f"was read as the number {value}, which may not be what was typed: put it in quotes")
    text = str(value).strip() if isinstance(value, (str, *kind.unquoted)) else None
    for spelling in () if text is None else (text, text.lower()):
        if re.fullmatch(kind.pattern, spelling, re.ASCII):
            return spelling
    raise _invalid(where, f"must be like {kind.example}")


def _invalid(where: str, why: str) -> Refusal:
    remedy = "docs/versions.md lists the sections and their fields."
    return Refusal(Problem("inventory_bad_catalogue", f"gpufleet_catalogue{where} {why}.", remedy))
