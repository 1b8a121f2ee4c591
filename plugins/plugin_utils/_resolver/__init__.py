"""Which GPU, driver, CUDA, JDK, Spark, RAPIDS and XGBoost go together. Pure Python: no Ansible and no network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from .candidates import PER_CLUSTER
from .catalogue import Catalogue
from .hardware import Gpu, Instance, find_gpu, find_system, instance_type
from .model import Host, Request
from .search import Resolution, solve
from .spelling import SETTINGS, Pin, is_vendor_build, read_pin

__all__ = ["Catalogue", "Gpu", "Instance", "Refusal", "Resolution", "find_gpu", "instance_type", "resolve"]

Typed = str | int | float | None

_SECTIONS = {"driver": "drivers", "jdk": "jdks"}


def read_pins(catalogue: Catalogue, values: Mapping[str, object], present: Iterable[str] = ()) -> dict[str, Pin]:
    """Read each part's pin. The catalogue, and versions `present` on a host, settle what a YAML number meant."""
    pins = {}
    for part in SETTINGS:
        value, known = values.get(part), []
        if isinstance(value, float):
            known = [*(entry["version"] for entry in catalogue.all(_SECTIONS.get(part, part))), *present]
        if pin := read_pin(part, value, known):
            pins[part] = pin
    return pins


def resolve(
    *,
    instance: str | None = None,
    gpu: str | None = None,
    os: str | None = None,
    driver: Typed = None,
    cuda: Typed = None,
    jdk: Typed = None,
    spark: Typed = None,
    rapids: Typed = None,
    xgboost: Typed = None,
    catalogue: Mapping[str, Any] | None = None,
    parts: Iterable[str] | None = None,
    xgboost_on_gpus: bool = False,
) -> Resolution:
    """Fill in the versions for one new machine, given by EC2 instance type or by GPU (a name or a PCI id).

    The answer has the given versions' parts and `parts`. By default those are the driver and CUDA, and also the
    whole Spark family if any of `spark`, `rapids` and `xgboost` is given. With `xgboost_on_gpus`, only a set
    on which XGBoost trains on the GPUs will do.
    An impossible set is an answer too; only input that cannot be read raises `Refusal`.
    """
    if instance and gpu:
        raise Refusal(Problem("inventory_two_machines", "Both an instance type and a GPU are given.", "Give one."))
    entries = Catalogue(catalogue)
    given = {"driver": driver, "cuda": cuda, "jdk": jdk, "spark": spark, "rapids": rapids, "xgboost": xgboost}
    pins = read_pins(entries, given)
    machine = instance_type(instance, entries) if instance else None
    system = find_system(os, entries) if os else {}
    host = Host(
        system=system.get("name", ""),
        glibc=system.get("glibc"),
        arch=machine.arch if machine else "x86_64",
        gpus=machine.gpus if machine else (find_gpu(gpu, entries),) if gpu else (),
        pins=pins,
        foreign_spark=pins["spark"].text if "spark" in pins and is_vendor_build(pins["spark"].text) else None,
    )
    return solve(Request(entries, host, _wanted(parts, pins), xgboost_device="gpu" if xgboost_on_gpus else None))


def _wanted(parts: Iterable[str] | None, pins: Mapping[str, Pin]) -> frozenset[str]:
    if parts is None:
        parts = SETTINGS if pins.keys() & PER_CLUSTER else ("driver", "cuda")
    wanted = frozenset({*parts, *pins})
    if not wanted <= SETTINGS.keys():
        remedy = f"Give a list of any of {', '.join(SETTINGS)}."
        raise Refusal(Problem("inventory_unknown_part", "parts names something that has no version.", remedy))
    return wanted | {"spark"} if wanted.intersection(PER_CLUSTER) else wanted
