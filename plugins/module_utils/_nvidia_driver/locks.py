"""Locks every installed package of the driver at its exact version."""

import re
from functools import partial
from typing import Any, Iterator, Mapping

from .._core import files
from .._core.files import MARK, Step
from .._core.report import Change
from .._gpu.kernels import read
from .names import of_driver

# apt obeys the first entry that names a package, so this file sorts before NVIDIA's own pins.
PREFERENCES = "/etc/apt/preferences.d/00-gpufleet-nvidia"
VERSIONLOCK = {"dnf": "/etc/dnf/plugins/versionlock.list", "yum": "/etc/yum/pluginconf.d/versionlock.list"}
BEGIN, END = "# Start of gpufleet's NVIDIA driver locks.", "# End of gpufleet's NVIDIA driver locks."


def root_file(path: str, content: str) -> "dict[str, str]":
    return {"path": path, "content": content, "owner": "root", "group": "root", "mode": "0644"}


def preferences(versions: Mapping[str, str]) -> str:
    entries = (f"Package: {name}\nPin: version {versions[name]}\nPin-Priority: 1001\n" for name in sorted(versions))
    return "\n".join([f"# {MARK}\n", *entries])


def versionlock(text: str, versions: Mapping[str, str]) -> str:
    """`text` with our block in it. Others' entries stay, unless they would let one of our packages move."""
    lines = text.splitlines()
    if BEGIN in lines and END in lines:
        del lines[lines.index(BEGIN) : lines.index(END) + 1]
    lines = [line for line in lines if _locked_name(line) not in versions]
    ours = [f"{name}-{versions[name]}.*" for name in sorted(versions)]
    return "".join(f"{line}\n" for line in lines + ([BEGIN, *ours, END] if ours else []))


def _locked_name(entry: str) -> str:
    """dnf writes NAME-EPOCH:VERSION-RELEASE.*, and yum EPOCH:NAME-VERSION-RELEASE.*."""
    return entry.strip().rsplit("-", 2)[0].rpartition(":")[2]


def _for_yum(text: str) -> str:
    """Our entries, with the epoch first."""
    head, begin, rest = text.partition(BEGIN)
    return head + begin + re.sub(r"^(\S+)-(\d+):", r"\2:\1-", rest, flags=re.M)


def _hold(module: Any, names: "list[str]") -> None:
    module.run_command(["apt-mark", "hold", *names], check_rc=True)


def steps(module: Any, manager: "str | None", packages: Mapping[str, Mapping[str, Any]]) -> Iterator["Step | None"]:
    """With no driver among `packages`, these remove the locks."""
    versions = {name: item["version"] for name, item in packages.items() if of_driver(name, item["version"])}
    if manager == "apt" and not versions:
        yield files.removal_step(PREFERENCES)
    elif manager == "apt":
        # The pins keep each version. The holds keep apt from removing a package to make way for another.
        yield files.file_step(root_file(PREFERENCES, preferences(versions)))
        free = sorted(name for name in versions if not packages[name]["held"])
        if free:
            yield Step(Change("holds on the driver's packages", None, ", ".join(free)), partial(_hold, module, free))
    elif manager:
        found = read("/", VERSIONLOCK[manager])
        if versions or BEGIN in found:
            text = versionlock(found, versions)
            yield files.file_step(root_file(VERSIONLOCK[manager], _for_yum(text) if manager == "yum" else text))
