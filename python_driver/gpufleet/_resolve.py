"""The collection's resolver, with the library's exceptions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .errors import UsageError
from .results import Problem

if TYPE_CHECKING:
    from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver import Resolution


def resolve(
    *,
    instance: str | None = None,
    gpu: str | None = None,
    os: str | None = None,
    driver: str | None = None,
    cuda: str | None = None,
    jdk: str | None = None,
    spark: str | None = None,
    rapids: str | None = None,
    xgboost: str | None = None,
    catalogue: Mapping[str, Any] | None = None,
    parts: Iterable[str] | None = None,
    xgboost_on_gpus: bool = False,
) -> Resolution:
    """Fill in the versions that go with those given, for an EC2 instance type or a GPU. It needs no network.

    An impossible set is an answer too, with `conflicts` and the `nearest` set that works. Only what cannot be read,
    such as an unknown GPU, raises `UsageError`.
    """
    request = {name: value for name, value in locals().items() if value is not None}

    from ansible_collections.gpufleet.cluster.plugins.plugin_utils import _resolver as resolver

    try:
        return resolver.resolve(**request)
    except resolver.Refusal as refusal:
        raise UsageError(*(Problem(*problem) for problem in refusal.problems)) from None
