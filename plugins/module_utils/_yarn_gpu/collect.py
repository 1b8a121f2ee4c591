"""A Hadoop host's name and cgroups. The module `yarn_gpu_config` reads the files that it edits."""

from contextlib import suppress
from typing import Any

from .._core.report import Refusal, in_check_mode
from .._gpu import collect as gpu
from .._gpu.readiness import readiness
from . import scheduler
from .access import resource_managers
from .converge import Convergence
from .host import USUAL_NVIDIA_SMI, describe


def collect(module: Any, root: str, nvidia_smi: "str | None") -> "dict[str, Any]":
    return describe(module, root, nvidia_smi)


def configuration(module: Any, root: str, nvidia_smi: "str | None", offers_gpus: bool, **asked: Any) -> Any:
    """What the module `yarn_gpu_config` would report, with the `gpus` that it offers. None if it would refuse."""
    host = describe(module, root, nvidia_smi)
    gpus = len(readiness(gpu.shared(module, nvidia_smi, root)).gpus) if offers_gpus else 0
    asked.update(gpus=gpus, nvidia_smi=host["nvidia_smi"] or USUAL_NVIDIA_SMI, devices_cgroup=host["devices_cgroup"])
    with suppress(Refusal):
        outcome, values = Convergence(in_check_mode(module, state="present", restart=False, **asked)).run()
        return {**outcome["gpufleet"], "gpus": values["gpus"]}
    return None


def nodes(module: Any, **access: Any) -> Any:
    """The nodes that the ResourceManager lists, or None if it does not answer."""
    with suppress(Refusal), resource_managers(access) as managers:
        return scheduler.parse(managers.nodes(), [], {}).nodes
    return None
