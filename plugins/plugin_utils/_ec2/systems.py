"""The operating systems that an image can be asked for by name."""

from __future__ import annotations

from typing import NamedTuple

DEEP_LEARNING = "deep-learning-base"
_UBUNTU = "/aws/service/canonical/ubuntu/server/{version}/stable/current/{{debian}}/hvm/ebs-{disk}/ami-id"


class Source(NamedTuple):
    parameter: str
    """In which `{arch}` stands for x86_64 or arm64, and `{debian}` for amd64 or arm64."""
    system: str
    user: str


SOURCES = {
    "ubuntu-22.04": Source(_UBUNTU.format(version="22.04", disk="gp2"), "ubuntu 22.04", "ubuntu"),
    "ubuntu-24.04": Source(_UBUNTU.format(version="24.04", disk="gp3"), "ubuntu 24.04", "ubuntu"),
    "ubuntu-26.04": Source(_UBUNTU.format(version="26.04", disk="gp3"), "ubuntu 26.04", "ubuntu"),
    "amazon-linux-2023": Source(
        "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-{arch}", "amzn 2023", "ec2-user"
    ),
    "debian-12": Source("/aws/service/debian/release/12/latest/{debian}", "debian 12", "admin"),
    "debian-13": Source("/aws/service/debian/release/13/latest/{debian}", "debian 13", "admin"),
    DEEP_LEARNING: Source(
        "/aws/service/deeplearning/ami/{arch}/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id",
        "ubuntu 24.04",
        "ubuntu",
    ),
}
