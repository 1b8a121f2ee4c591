"""Finds the image for an operating system's name, an SSM parameter or an id."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...module_utils._core.report import Problem, Refusal
from .._resolver.hardware import system_name
from .aws import Account, tolerating
from .cluster import Resource, filters
from .systems import DEEP_LEARNING, SOURCES

_FAMILIES = {"ubuntu": "ubuntu-24.04", "debian": "debian-13", "amazon linux": "amazon-linux-2023"}
_USERS = {"ubuntu": "ubuntu", "debian": "admin", "rocky": "rocky", "al2023|amzn|amazon linux|rhel|alma": "ec2-user"}


class Image(NamedTuple):
    id: str
    name: str
    """A key of `SOURCES`, or what the user gave."""
    system: str
    """The catalogue's name for its OS. Empty where the image does not tell."""
    user: str | None
    architecture: str
    root_device: str
    root_gb: int


def canonical(text: str) -> str:
    """One spelling for `Ubuntu 24.04`, `ubuntu2404` and `noble`."""
    if text.startswith("/") or re.fullmatch(r"ami-[0-9a-f]+", text):
        return text
    words = re.sub(r"[ _-]+", " ", text.lower())
    if words in ("deep learning", "deep learning base"):
        return DEEP_LEARNING
    system = system_name(words)
    if name := _FAMILIES.get(words) or next((name for name in SOURCES if SOURCES[name].system == system), None):
        return name
    remedy = f"Give one of {', '.join(SOURCES)}, an image's id, or an SSM parameter's path."
    raise Refusal(Problem("inventory_image", f"The image {text[:80]!r} is not one that gpufleet knows.", remedy))


def _published(account: Account, name: str, architecture: str) -> str:
    if name.startswith("ami-"):
        return name
    path = name
    if name in SOURCES:
        path = SOURCES[name].parameter.format(arch=architecture, debian=architecture.replace("x86_64", "amd64"))
    with tolerating("ParameterNotFound"):
        return str(account.client("ssm").get_parameter(Name=path)["Parameter"]["Value"])
    cause = f"{account.region} has no SSM parameter {path} for the image {name}."
    raise Refusal(Problem("ec2_no_image", cause, "Give an image's id."))


def _described(account: Account, image_id: str) -> Resource | None:
    wanted = filters({"image-id": [image_id], "state": ["available"]})
    return next(iter(account.ec2.describe_images(Filters=wanted, IncludeDeprecated=True)["Images"]), None)


def find_image(account: Account, name: str, architecture: str, of_peers: str | None = None) -> Image:
    """A new instance gets the image `of_peers` for as long as that exists, so that it matches them."""
    found = _described(account, of_peers) if of_peers else None
    found = found or _described(account, image_id := _published(account, name, architecture))
    if found is None:
        cause = f"The image {image_id} is not available in {account.region}."
        raise Refusal(Problem("ec2_no_image", cause, "An image's id holds in one region only."))

    title, root = found.get("Name", "").lower(), found["RootDeviceName"]
    if source := SOURCES.get(name):
        system, user = source.system, source.user
    else:
        system = next(iter(_systems_in(title)), "")
        user = next((user for words, user in _USERS.items() if re.search(words, title)), "")
    sizes = [
        disk.get("Ebs", {}).get("VolumeSize", 0) for disk in found["BlockDeviceMappings"] if disk["DeviceName"] == root
    ]
    return Image(found["ImageId"], name, system, user or None, found["Architecture"], root, max(sizes, default=0))


def _systems_in(title: str) -> list[str]:
    named = re.findall(r"ubuntu\D*\d\d\.\d\d|debian-\d+|al2023|amazon linux 2023|(?:rhel|rocky)-\d+", title)
    return [system_name(re.sub(r"^ubuntu\D*", "ubuntu ", text)) for text in named]
