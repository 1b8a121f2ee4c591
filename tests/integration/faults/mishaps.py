"""Faults that a node may meet while it gets its JDK, and how each must end."""

import hashlib
import io
import random
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, replace

from integration.faults import machines
from standins.file_server import serve

LOCK_SECONDS = 5
HOLD_LOCK = (
    "import fcntl, time; fcntl.lockf(f := open('/var/lib/dpkg/lock-frontend', 'w'), fcntl.LOCK_EX); time.sleep(3600)"
)


def _jdk_archive():
    packed, javac = io.BytesIO(), b"#!/bin/sh\necho javac 17\n"
    files = {"bin/java": javac, "bin/javac": javac, "release": b'JAVA_VERSION="17"\n'}
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in (files | {"lib/modules": random.Random(0).randbytes(3 << 20)}).items():
            entry = tarfile.TarInfo(f"jdk/{name}")
            entry.size, entry.mode = len(data), 0o755
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


ARCHIVE = _jdk_archive()


class Victim:
    def __init__(self, lab, name, servers):
        self.lab, self.name, self._servers = lab, name, servers

    def shell(self, script):
        return self.lab.run(self.name, "sh", "-ec", script)

    def set(self, **variables):
        self.lab.nodes = [
            replace(n, vars={**n.vars, **variables}) if n.name == self.name else n for n in self.lab.nodes
        ]
        self.lab.save()

    def gets_archive(self, data=ARCHIVE, faults=(), ranges=True):
        self.server = self._servers.enter_context(serve({"jdk.tar": data}, self.lab.gateway))
        self.server.faults, self.server.ranges = list(faults), ranges
        self.set(jdk_archive=f"{self.server.url}/jdk.tar", jdk_archive_checksum=hashlib.sha256(ARCHIVE).hexdigest())
        return self

    def gets_packages(self, stalls=False):
        """The index is the real one, and each package is junk."""
        index = self.shell("cat /srv/debian/Packages")
        files = dict.fromkeys(self.shell("ls /srv/debian").split(), b"junk") | {"Packages": index.encode()}
        self.server = self._servers.enter_context(serve(files, self.lab.gateway))
        self.server.stalls_on = ".deb" if stalls else None
        machines.use_packages(self.lab, self.name, self.server.url)

    def has_small(self, folder, size, filled=False):
        self.shell(f"mkdir -p {folder}; mount -t tmpfs -o size={size} small {folder}")
        if filled:
            self.shell(f"head -c {size} /dev/zero >{folder}/filling")

    def is_updating(self):
        self.set(gpufleet_package_lock_seconds=LOCK_SECONDS)
        self.lab.run(self.name, "systemd-run", "--unit=updating", "python3", "-c", HOLD_LOCK)


@dataclass
class Mishap:
    cause: Callable[[Victim], object]
    code: str
    words: str
    waits: int = 0
    """How many seconds the product's own time limits add up to."""


MISHAPS = {
    "cut": Mishap(lambda v: v.gets_archive(faults=["cut"] * 99, ranges=False), "download_failed", "only part", 3),
    "truncated": Mishap(lambda v: v.gets_archive(ARCHIVE[: 1 << 20]), "checksum_mismatch", "jdk.tar has the checksum"),
    "corrupt": Mishap(lambda v: v.gets_archive(ARCHIVE[::-1]), "checksum_mismatch", "jdk.tar has the checksum"),
    "stalled": Mishap(lambda v: v.gets_archive(faults=["freeze", *["stall"] * 99]), "download_failed", "timed out", 93),
    "bad-package": Mishap(lambda v: v.gets_packages(), "checksum_mismatch", "sent a damaged file"),
    "stalled-package": Mishap(lambda v: v.gets_packages(stalls=True), "download_failed", "sent nothing", 120),
    "full-downloads": Mishap(
        lambda v: v.gets_archive().has_small(machines.DOWNLOADS, "1m"), "disk_full", machines.DOWNLOADS
    ),
    "full-opt": Mishap(lambda v: v.gets_archive().has_small("/opt/gpufleet", "1m"), "disk_full", "/opt/gpufleet"),
    "full-usr": Mishap(lambda v: v.has_small("/usr/lib/jvm", "8m"), "disk_full", "/usr/lib/jvm"),
    "full-tmp": Mishap(lambda v: v.has_small("/tmp", "16k"), "disk_full", "No space left"),
    "full-state": Mishap(lambda v: v.has_small("/var/lib/gpufleet", "4k", True), "lock_unwritable", "No space left"),
    "updating": Mishap(Victim.is_updating, "package_locked", "python3 (process", LOCK_SECONDS),
    "down": Mishap(lambda v: v.lab.stop(v.name), "unreachable", "port 22", 10),
    "vanishing": Mishap(lambda v: v.gets_archive(faults=["stall"] * 99), "unreachable", "", 75),
}
"""The test takes `vanishing` off the network once its download has begun."""


def check(name, run, seconds):
    """One host failed for the right reason. The deadline is there to catch hangs on a busy machine."""
    mishap = MISHAPS[name]
    print(f"{name}: {mishap.code} after {seconds[name]:.1f} s")
    assert seconds[name] < mishap.waits + 120
    if mishap.code == "unreachable":
        (line,) = [line for line in run.output.splitlines() if line.startswith(f"fatal: [{name}]: UNREACHABLE!")]
        assert mishap.words in line
        return
    problems = [problem for report in run.reports.get(name, []) for problem in report["problems"]]
    assert [problem["code"] for problem in problems] == [mishap.code], run.output
    assert mishap.words in problems[0]["cause"]
    assert "Traceback" not in problems[0]["cause"]
