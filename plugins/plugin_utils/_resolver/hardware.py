"""GPUs by name, PCI id or EC2 instance type, and operating systems by name."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...module_utils._core.report import Problem, Refusal
from .catalogue import Catalogue, Entry
from .spelling import numbers

_LONGEST = 200
# 2330, 0x2330, 10de:2330, and nvidia-smi's 0x233010DE.
_PCI_ID = re.compile(r"\[?(?:(?:0x)?10de:)?(?:0x)?([0-9a-f]{4})(?:10de)?\]?")
_OS = re.compile(r"([a-z][a-z ]*?)[ _:-]*(?:([0-9]+)(\.[0-9]+)?[0-9.]*(?: lts)?)?")
_ENTERPRISE_LINUX = {
    "el",
    "rhel",
    "redhat",
    "redhatenterprise",
    "centos",
    "centosstream",
    "rocky",
    "alma",
    "ol",
    "oracle",
}
_CODENAMES = {
    "bookworm": "debian 12",
    "trixie": "debian 13",
    "bionic": "ubuntu 18.04",
    "focal": "ubuntu 20.04",
    "jammy": "ubuntu 22.04",
    "noble": "ubuntu 24.04",
}


class Gpu(NamedTuple):
    name: str
    capability: str | None
    """None for a GPU that the catalogue cannot identify."""
    min_driver: str | None = None
    last_branch: str | None = None
    kernel_module: str | None = None
    """The only flavour that drives it, if there is only one."""
    nvswitch: bool = False


class Instance(NamedTuple):
    gpus: tuple[Gpu, ...]
    arch: str
    memory_gib: int
    """Of each GPU."""


def _describe(catalogue: Catalogue, model: Entry) -> Gpu:
    """A model's own limits, over those of its architecture or else of the nearest older one."""
    older = [
        row for row in catalogue.all("architectures") if numbers(row["capability"]) <= numbers(model["capability"])
    ]
    row = {**max(older, key=lambda row: numbers(row["capability"]), default={}), **model}
    return Gpu(row["name"], row["capability"], row.get("min_driver"), row.get("last_branch"), row.get("kernel_module"))


def _words(name: str) -> str:
    """`GTX970` and `gtx-970` are one name; `A10` is in `A10-24Q`, but not in `A100`."""
    return " {} ".format(" ".join(re.findall(r"[a-z]+|[0-9]+", name.lower())))


def _by_name(catalogue: Catalogue, name: str) -> Entry | None:
    words = _words(name)
    found = [model for model in catalogue.all("gpus") if _words(model["name"]) in words]
    return max(found, key=lambda model: len(model["name"]), default=None)


def _by_pci_id(catalogue: Catalogue, device: str, name: str | None) -> Entry | None:
    for model in reversed(catalogue.all("gpus")):
        if device in model.get("pci_ids", ()):
            return model
    for row in catalogue.all("architectures"):
        if any(span[:4] <= device <= span[5:] for span in row.get("pci_ranges", ())):
            return {"name": name or f"{row['name']} GPU 10de:{device}", "capability": row["capability"]}
    return None


def identify(catalogue: Catalogue, pci_id: str | None, name: str | None) -> Gpu:
    """A GPU that a host reported. The PCI id comes first, so the answer is the same before and after a driver."""
    typed = _PCI_ID.fullmatch((pci_id or "").lower())
    model = (typed and _by_pci_id(catalogue, typed[1], name)) or _by_name(catalogue, name or "")
    return _describe(catalogue, model) if model else Gpu(name or f"GPU 10de:{pci_id}", None)


def find_gpu(text: object, catalogue: Catalogue | None = None) -> Gpu:
    """The GPU that a person means by a model name or a PCI id."""
    catalogue, wanted = catalogue or Catalogue(), str(text)[:_LONGEST].strip()
    # B200 reads as a PCI id too, so the name goes first.
    gpu = identify(catalogue, None, wanted)
    if gpu.capability is None:
        gpu = identify(catalogue, wanted, None)
    if gpu.capability is None:
        remedy = "Give a model such as T4 or a PCI id such as 10de:1eb8, or add it to gpufleet_catalogue.gpus."
        raise Refusal(Problem("inventory_unknown_gpu", f"The catalogue has no GPU {wanted!r}.", remedy))
    return gpu


def instance_type(text: object, catalogue: Catalogue | None = None) -> Instance:
    """The GPUs of an EC2 instance type. A family alone stands for its first size."""
    catalogue, wanted = catalogue or Catalogue(), str(text)[:_LONGEST].strip().lower()
    name, _, size = wanted.partition(".")
    family = catalogue.get("instances", name)
    if "sizes" not in family:
        why = family.get("unsupported", "is not a GPU instance type that the catalogue knows")
        known = ", ".join(row["family"] for row in catalogue.all("instances") if "sizes" in row)
        remedy = f"Use one of {known}, or add it to gpufleet_catalogue.instances."
        raise Refusal(Problem("inventory_unknown_instance", f"{wanted!r} {why}.", remedy))
    size = size or next(iter(family["sizes"]), "")
    if size not in family["sizes"]:
        remedy = f"Its sizes are {', '.join(family['sizes'])}."
        raise Refusal(Problem("inventory_unknown_instance", f"The family {name} has no size {size!r}.", remedy))
    gpu = find_gpu(family["gpu"], catalogue)._replace(nvswitch=size in family.get("nvswitch", ()))
    return Instance((gpu,) * int(family["sizes"][size]), family.get("arch", "x86_64"), int(family["memory_gib"]))


def system_name(text: str) -> str:
    """The catalogue's name for `Rocky Linux 9.4`, `ubuntu2204` or `al2023`: `el 9`, `ubuntu 22.04`, `amzn 2023`."""
    text = text[:_LONGEST].strip().lower()
    typed = _OS.fullmatch(_CODENAMES.get(text, text))
    if not typed or not typed[2]:
        return text
    name, major, minor = typed[1].replace(" ", "").removesuffix("linux"), typed[2], typed[3] or ".04"
    if name == "ubuntu":
        return f"ubuntu {major[:2]}.{major[2:] or minor[1:]}"
    return f"{'el' if name in _ENTERPRISE_LINUX else 'amzn' if name in ('al', 'amazon') else name} {major}"


def find_system(text: object, catalogue: Catalogue) -> Entry:
    if system := catalogue.get("systems", system_name(str(text))):
        return system
    known = ", ".join(row["name"] for row in catalogue.all("systems"))
    cause = f"The catalogue has no operating system {str(text)[:_LONGEST]!r}."
    raise Refusal(Problem("inventory_unknown_os", cause, f"It has {known}; el stands for RHEL and its rebuilds."))
