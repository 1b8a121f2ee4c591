"""The properties that GPU jobs, and the training, start with."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ...module_utils._core.report import Problem, Refusal
from ...module_utils._rapids.paths import DISCOVERY, HOME
from .._core.planning import Context
from .._core.properties import as_text
from .._resolver.spelling import numbers
from . import keys, s3, sizing
from .jars import Jars, name_of
from .sizing import Executor
from .workers import UNKNOWN, Workers

CLASSPATHS = ("spark.driver.extraClassPath", "spark.executor.extraClassPath")
PLUGIN_JAR = re.compile(r"(rapids-4-spark_|cudf-\d).*\.jar")
CONCURRENT_TASKS = "spark.rapids.sql.concurrentGpuTasks"
ADAPTS_FROM = (25, 6)
POOL_KEY_FROM = (0, 3)


def joined(separator: str, *lists: Any) -> str:
    """One list from several, each a YAML list or a property's text, in order and without repeats."""
    texts = (separator.join(map(str, items)) if isinstance(items, list) else str(items or "") for items in lists)
    entries = (entry.strip() for text in texts for entry in text.split(separator))
    return separator.join(dict.fromkeys(filter(None, entries)))


def options(properties: Mapping[str, Any]) -> list[str]:
    """As arguments of Spark's commands. A property whose value is None is left out."""
    given = (f"{name}={as_text(name, value)}" for name, value in properties.items() if value is not None)
    return [word for text in given for word in ("--conf", text)]


def _resources(executor: Executor) -> dict[str, Any]:
    return {
        sizing.CORES: executor.cores,
        sizing.HEAP: f"{executor.heap_mib}m",
        sizing.OVERHEAD: f"{executor.overhead_mib}m",
    }


@dataclass(frozen=True)
class Jobs:
    context: Context
    jars: Jars
    workers: Workers

    @property
    def defaults(self) -> Mapping[str, Any]:
        """What Spark's own configuration sets."""
        return self.workers.spark["defaults"] if self.workers.spark else {}

    @cached_property
    def given(self) -> dict[str, Any]:
        """The user's choices. A distribution's sizes are meant for CPU jobs, and are not among them."""
        chosen = {name: value for name, value in self.defaults.items() if self.workers.managed or ".rapids." in name}
        return {**chosen, **self.context.settings["rapids_properties"]}

    @cached_property
    def executor(self) -> Executor:
        return sizing.size(self.workers.with_gpus or [UNKNOWN], self.workers.container, self.given)

    @property
    def _sparks_own(self) -> list[str]:
        """Where Spark's jars are. YARN unpacks them into a container's working directory."""
        on_this_host = [f"{self.workers.spark['home']}/jars/*"] if self.workers.spark else []
        return ["__spark_libs__/*", *on_this_host] if self.workers.on_yarn else on_this_host

    def _kept(self, name: str, separator: str) -> list[str]:
        """The entries that a list already has, less other plugins and our own jars."""
        found, own = self.context.survey["rapids"], self.context.settings["rapids_properties"].get(name)
        ours = {*(f"{HOME}/{jar}" for jar in found["placed"]), *self._sparks_own}
        entries = [entry for entry in joined(separator, self.defaults.get(name), own).split(separator) if entry]
        rivals = {*filter(PLUGIN_JAR.fullmatch, found["jars"])} - {*found["placed"], *map(name_of, self.jars.all)}
        if rivals and f"{HOME}/*" in entries:
            cause = f"{name} has {HOME}/*, which holds {', '.join(sorted(rivals))}, and two plugins abort every job."
            raise Refusal(Problem("two_plugins", cause, "Move that jar away, or take the folder off the classpath."))
        return [entry for entry in entries if entry not in ours and not PLUGIN_JAR.fullmatch(PurePosixPath(entry).name)]

    def _classpaths(self, jars: Iterable[str]) -> dict[str, Any]:
        paths = list(jars)
        return {name: joined(":", self._kept(name, ":"), paths) or None for name in CLASSPATHS}

    def _lists(self) -> dict[str, Any]:
        ours = {
            "spark.plugins": "com.nvidia.spark.SQLPlugin",
            "spark.kryo.registrator": "com.nvidia.spark.rapids.GpuKryoRegistrator",
        }
        lists = {name: joined(",", self._kept(name, ","), entry) for name, entry in ours.items()}
        if "spark.jars" in self.defaults or "spark.jars" in self.given:
            lists["spark.jars"] = joined(",", self._kept("spark.jars", ","))
        return {**lists, **self._classpaths(self.jars.for_gpu_jobs(self._sparks_own))}

    def _common(self) -> dict[str, Any]:
        endpoint = s3.properties(self.context.settings) if self.jars.s3 else {}
        return {"spark.master": self.workers.master, **{key: self.given.get(key, endpoint[key]) for key in endpoint}}

    def on_gpus(self) -> dict[str, Any]:
        parts, executor = self.jars.parts, self.executor
        computed = {
            "spark.rapids.sql.enabled": True,
            "spark.rapids.shims-provider-override": None if self.jars.bundled else parts["rapids_shim_override"],
            **_resources(executor),
            sizing.PINNED: f"{executor.pinned_mib}m",
            CONCURRENT_TASKS: min(executor.cores, 2) if numbers(parts["rapids"]) < ADAPTS_FROM else None,
            "spark.executor.resource.gpu.amount": 1,
            "spark.executor.resource.gpu.discoveryScript": DISCOVERY,
            sizing.TASK_SHARE: executor.task_share,
            # CUDA numbers the fastest GPU first, and Spark's addresses are nvidia-smi's.
            "spark.executorEnv.CUDA_DEVICE_ORDER": "PCI_BUS_ID",
        }
        chosen = {name: self.given.get(name, value) for name, value in computed.items()}
        return {**self._common(), **chosen, **self.context.settings["rapids_properties"], **self._lists()}

    def training(self) -> tuple[int, dict[str, Any]]:
        """How many workers train, and their properties. Each is one task that has its executor to itself."""
        if self.jars.parts["xgboost_gpu"]:
            count = sum(node.gpus * alike for node, alike in self.workers.sizes.items())
            cores = self.given.get(sizing.CORES)
            # XGBoost allocates GPU memory itself, so the plugin's pool must not take it all.
            old = numbers(self.jars.parts["rapids"]) < POOL_KEY_FROM
            pool = (
                {"spark.rapids.memory.gpu.pooling.enabled": False} if old else {"spark.rapids.memory.gpu.pool": "NONE"}
            )
            device = {**pool, sizing.TASK_SHARE: 1, sizing.TASK_CPUS: cores or self.executor.cores}
        else:
            nodes = [node._replace(gpus=1) for node in self.workers.sizes] or [UNKNOWN]
            count, executor = len(self.workers.nodes) or 1, sizing.size(nodes, self.workers.container, self.given)
            device = {
                **self._common(),
                **_resources(executor),
                **self._classpaths(self.jars.for_every_job(self._sparks_own)),
            }
            device |= {sizing.TASK_CPUS: executor.cores, "spark.cores.max": count * executor.cores}
        count = max(count, 1)
        return count, {
            "spark.app.name": "gpufleet xgboost",
            "spark.submit.deployMode": "client",
            "spark.dynamicAllocation.enabled": False,
            "spark.executor.instances": count,
            "spark.ui.showConsoleProgress": False,
            **device,
        }

    def warnings(self) -> Iterator[Problem]:
        yield from keys.outdated({**self.defaults, **self.given}, self.jars.parts["rapids"])
        if not self.workers.with_gpus:
            cause = "No worker with a GPU is known, so executors get a small, fixed size."
            yield Problem("executor_size_unknown", cause, "Run once with the GPU workers in the play.")
        if not self.executor.fits:
            cause = "The executors' cores or memory, as you set them, exceed what the smallest worker has for one GPU."
            yield Problem("executor_too_large", cause, "Some GPUs may get no executor. Unset them to have them fitted.")
