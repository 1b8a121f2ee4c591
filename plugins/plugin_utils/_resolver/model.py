"""The question that the resolver answers, and what its rules say."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from .catalogue import Catalogue
from .hardware import Gpu
from .spelling import Pin

Choice = Mapping[str, str]
"""Part -> version, for the parts chosen so far. An optional part that nothing suits is the empty text."""


@dataclass(frozen=True)
class Host:
    name: str = ""
    system: str = ""
    """The catalogue's name for the OS. With none, no rule about the OS applies."""
    arch: str = "x86_64"
    glibc: str | None = None
    gpus: tuple[Gpu, ...] = ()
    pins: Mapping[str, Pin] = field(default_factory=dict)
    installed: Mapping[str, str] = field(default_factory=dict)
    driver_source: str = "nvidia"
    foreign_spark: str | None = None
    """The version of a Spark that is somebody else's to install, such as a Cloudera parcel's."""
    scala: str | None = None
    """That Spark's Scala, where the host shows it."""
    in_cluster: bool = True
    """Whether it shares its Spark with the host that is being resolved."""
    offers_gpus: bool = True
    """Whether Spark's executors run on its GPUs, which a master's display card, say, does not."""
    count: int = 1
    """How many peers it stands for, which are all alike."""

    @property
    def where(self) -> str:
        return f" on {self.name}" if self.name else ""

    def forgetting(self, parts: frozenset[str]) -> Host:
        """This host with `parts` neither pinned nor installed."""
        return replace(
            self,
            pins={part: pin for part, pin in self.pins.items() if part not in parts},
            installed={part: version for part, version in self.installed.items() if part not in parts},
        )


@dataclass(frozen=True)
class Request:
    catalogue: Catalogue
    host: Host
    parts: frozenset[str]
    read_peers: Callable[[], Sequence[Host]] = tuple
    """The other hosts. Called only if the answer depends on them."""
    offered: tuple[str, ...] | None = None
    """The driver versions that the host's package source has, where the caller knows them."""
    kernel_module: str | None = None
    """The flavour that the user set."""
    installed_module: str | None = None
    xgboost_device: str | None = None
    """`gpu` or `cpu`, where a cluster is to have XGBoost for that device."""
    near: Choice = field(default_factory=dict)
    """Versions that had to be given up: their replacements stay close to them."""

    @cached_property
    def peers(self) -> Sequence[Host]:
        return self.read_peers()

    @cached_property
    def kinds(self) -> list[Host]:
        """One of each kind of host that shares this Spark, in an order that is the same from each of them."""
        found: dict[object, Host] = {}
        for host in sorted([self.host, *(peer for peer in self.peers if peer.in_cluster)], key=lambda host: host.name):
            versions = (tuple(host.pins.items()), tuple(host.installed.items()))
            gpus = (host.gpus, host.offers_gpus, host.driver_source)
            found.setdefault((host.system, host.arch, host.glibc, gpus, versions), host)
        return list(found.values())


class Finding(NamedTuple):
    """A broken rule. One that is not `fatal` is avoided where possible, and is otherwise a warning."""

    code: str
    cause: str
    remedy: str = ""
    fatal: bool = True


class Family(NamedTuple):
    """The rules for one part."""

    known: Callable[[Request], list[str]]
    """The versions that can be installed, the most preferred first."""
    check: Callable[[Request, Choice], Iterator[Finding]]
    """The rules between this part, the hosts and the parts chosen before it."""
    describe: Callable[[Request, Choice], dict[str, Any]]
    """This part's keys in the answer."""
    missing: Callable[[Request, Pin], str | Finding]
    """For a pin that no known version meets: the version to use all the same, or why there is none."""
    follows: Callable[[Request, Host], bool] = lambda request, peer: True
    """Whether a host that lacks this part should take a peer's version of it."""
