"""Runs the checks of `site.yml` before instances are launched, on surveys made up from their types."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ...module_utils._core.report import Problem, Refusal
from .._core import layout
from .._core.planning import Context, Settings, Survey
from .._core.targets import Targets, roles_of
from .._resolver import Catalogue, instance_type
from .._resolver.spelling import SETTINGS, numbers
from .._resolver.versions import stack
from .images import Image
from .machines import Machine
from .nodes import Node
from .systems import DEEP_LEARNING

GPU_ROLE = "nvidia_driver"
OLDEST_FOR_OPEN_MODULE = (7, 5)

Variable = Callable[[str], Any]
VariablesOf = Callable[[Sequence[str]], Variable]
"""Given some groups, it reads the variables that a member of them will have."""


class _Settings(Mapping[str, Any]):
    """Reads a variable only when asked, since the others may refer to facts of a host that is not there."""

    def __init__(self, roles: Sequence[str], variable: Variable) -> None:
        self._options, self._variable = layout.options(roles), variable

    def __getitem__(self, name: str) -> Any:
        option, value = self._options[name], self._variable(name)
        if value in (None, ""):
            return option.get("default")
        return boolean(value, strict=False) if option["type"] == "bool" else value

    def __iter__(self) -> Iterator[str]:
        return iter(self._options)

    def __len__(self) -> int:
        return len(self._options)


def _survey(machine: Machine, image: Image, roles: Sequence[str], settings: Settings) -> Survey:
    catalogue = Catalogue(settings["gpufleet_catalogue"])
    gpus = instance_type(machine.type, catalogue).gpus if GPU_ROLE in roles else ()
    if image.name == DEEP_LEARNING and any(numbers(gpu.capability or "") < OLDEST_FOR_OPEN_MODULE for gpu in gpus):
        cause = f"The driver in the image {DEEP_LEARNING} cannot drive the {gpus[0].name} of {machine.type}."
        raise Refusal(Problem("ec2_image_unsuited", cause, "Choose a plain image, or g4dn or a newer type."))
    name, _, version = image.system.partition(" ")
    return {
        **{role: {"version": None} for role in roles},
        "os": {
            "family": name,
            "id": name,
            "version": version,
            "arch": machine.architecture.replace("arm64", "aarch64"),
            "glibc": catalogue.get("systems", image.system).get("glibc"),
        },
        "gpus": {
            "smi": {"gpus": [{"name": gpu.name} for gpu in gpus]},
            "nvswitches": any(gpu.nvswitch for gpu in gpus),
        },
        "pins": {pin: value for pin in SETTINGS.values() if (value := settings.get(pin)) is not None},
    }


def check(kinds: Sequence[tuple[Node, Machine, Image]], targets: Targets, variables_of: VariablesOf) -> list[Problem]:
    """Refuses unless the wanted stack works on every kind of machine, alternatives included. Returns warnings."""
    surveys: dict[str, Survey] = {}
    contexts, warnings = [], []
    for node, machine, image in kinds:
        name, variable = f"{node.name} ({machine.type})", variables_of(node.groups)
        roles = roles_of(targets, node.groups, variable)
        settings = _Settings(roles, variable)
        surveys[name] = _survey(machine, image, roles, settings)
        contexts.append(Context(name, surveys[name], settings, frozenset(roles), surveys))
        if machine.has_gpu and GPU_ROLE not in roles:
            cause = f"{node.name} is a {machine.type}, but it is not in the group gpu, so its GPUs will stay unused."
            warnings.append(Problem("ec2_gpu_unused", cause, "Add gpu to its groups."))
    for context in contexts:
        warnings += stack(context)["warnings"]
    return list(dict.fromkeys(warnings))
