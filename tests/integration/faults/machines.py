"""Lab nodes on which a first install is quick, and needs nothing from outside the lab."""

import io
import json
import random
import tarfile
import zlib

from gpufleet.lab import Lab, Node
from gpufleet.lab.images import node_image
from standins.cuda_runfile.build import runfile
from standins.driver_repo.repos import bundle
from standins.nvidia_smi.libcuda import compiled
from support.tools import cached, run

IMAGE = "debian:12"
DOWNLOADS = "/var/lib/downloads"  # The usual folder is shared by all labs.
SETTINGS = {"gpufleet_download_dir": DOWNLOADS, "gpufleet_keep_downloads": False, "jdk_version": 17}
CUDA, CUDA_FILES = "12.4.1", 2000

# Debian's own packages, uncompressed: unpacking xz would take most of each test's time.
REPACK = """
mkdir /srv/debian; cd /srv/debian; apt-get -qq update
apt-get -s install --no-install-recommends openjdk-17-jdk-headless libxml2 nftables |
    awk '/^Inst/ {print $2}' | xargs apt-get -qq download
for deb in *.deb; do
    name=${deb%%_*}
    (dpkg-deb --raw-extract "$deb" $name; dpkg-deb -Znone --build $name; rm -r $name "$deb") &
done
wait
for deb in *.deb; do
    dpkg-deb --field $deb
    printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' $deb $(stat -c %s $deb) $(sha256sum <$deb | cut -c-64)
done >Packages
"""


def _debian():
    def build(folder):
        with Lab("test-repack", [Node("node")], image=IMAGE) as lab:
            lab.run("node", "sh", "-ec", REPACK)
            run("docker", "cp", f"{lab.container('node')}:/srv/debian/.", folder)

    return cached(f"plain-debs-{zlib.crc32((REPACK + node_image(IMAGE)).encode()):08x}", build)


def node(name, *groups, **variables):
    return Node(name, groups, IMAGE, vars=variables, mounts={"/srv/debian": _debian()})


def use_packages(lab, name, source="file:/srv/debian"):
    """Make `source` the node's only source of Debian's packages."""
    script = f"""
        rm -f /etc/apt/sources.list /etc/apt/sources.list.d/* /var/cache/apt/archives/*.deb
        rm -f /etc/apt/apt.conf.d/91lab-cache
        echo 'deb [trusted=yes] {source} ./' >/etc/apt/sources.list.d/debian.list
        echo 'Acquire::http::Proxy "DIRECT";' >/etc/apt/apt.conf.d/99direct
    """
    lab.run(name, "sh", "-ec", script)


def add_gpu(lab, name):
    """The stand-in machine, and a g++ that is enough for the hollow nvcc."""
    lab.run(name, "tee", "/usr/local/bin/g++", stdin=b"#!/bin/sh\necho 12\n")
    run("docker", "cp", compiled(), f"{lab.container(name)}:/usr/lib/")
    script = (
        "chmod +x /usr/local/bin/g++; mkdir /opt/standin; cd /opt/standin; tar xz; python3 source/machine.py setup $0"
    )
    lab.run(name, "sh", "-ec", script, json.dumps({}), stdin=bundle().read_bytes())


def padded_runfile():
    """The hollow stand-in, with enough files that its download and its unpacking can be cut short."""
    header, mark, rest = runfile(CUDA, "hollow")[0].read_bytes().partition(b"./InstallUtils.pm\0")
    payload, noise = io.BytesIO(mark + rest), random.Random(0)
    with tarfile.open(fileobj=payload, mode="a") as archive:
        for number in range(CUDA_FILES):
            entry = tarfile.TarInfo(f"toolkit/padding/{number}")
            entry.size = 8 << 10
            archive.addfile(entry, io.BytesIO(noise.randbytes(entry.size)))
    return header + payload.getvalue()
