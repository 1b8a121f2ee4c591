"""Finds a host's Apache Hadoop: its folders, its user and its running daemons."""

import json
import os
import pwd
import re
from glob import escape, glob
from pathlib import Path
from typing import Any, Iterator, Mapping, NamedTuple

from .._core.report import Problem, Refusal
from .._core.systemd import UNITS
from .._gpu.kernels import read
from .files import contents
from .site import Site

MAIN_CLASSES = {
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
}
USUAL_HOMES = ("/usr/lib/hadoop-yarn", "/opt/hadoop", "/usr/local/hadoop")
USUAL_CONF = "/etc/hadoop/conf"
OLDEST = (3, 1)
CLOSED = "/var/lib/gpufleet/yarn/closed"
"""On a drained node, what its NodeManager had: `resources`, and the `environment` that names its folders."""
ARGUMENTS = {"home": {"type": "path"}, "conf_dir": {"type": "path"}, "yarn_user": {"default": "yarn"}}


def drop_in(unit: str, purpose: str) -> str:
    return f"{UNITS}/{unit}.d/gpufleet-yarn-{purpose}.conf"


class Daemon(NamedTuple):
    identity: str
    """Differs after every restart."""
    unit: "str | None"
    environment: Mapping[str, str]


class Installation(NamedTuple):
    home: "str | None"
    conf_dir: str
    user: "pwd.struct_passwd | None"
    daemons: Mapping[str, Daemon]

    def file(self, name: str) -> str:
        return os.path.join(self.conf_dir, name)

    def uses_kerberos(self) -> bool:
        return Site.read(self.file("core-site.xml")).value("hadoop.security.authentication").lower() == "kerberos"

    def unit(self, daemon: str, given: "str | None") -> "str | None":
        """The systemd unit that runs a daemon, if one does."""
        if given:
            return given if given.endswith(".service") else f"{given}.service"
        running = self.daemons.get(daemon)
        # A stopped NodeManager's unit is known by the drop-in that an earlier run gave it.
        earlier = glob(drop_in("*", "*")) if daemon == "nodemanager" else []
        return running.unit if running else next((Path(path).parent.stem for path in earlier), None)


def _own_unit(process: str) -> "str | None":
    """The service whose only job is this daemon. One started by hand may sit in cron's or sshd's, and has none."""
    found = re.search(r"^\d+:(?:name=systemd)?:.*/([^/]+\.service)$", read(process, "cgroup"), re.M)
    return found.group(1) if found and re.search(r"(?i)(node|resource)-?manager", found.group(1)) else None


def _daemons(uid: int) -> Iterator["tuple[str, Daemon]"]:
    """Only the YARN user's processes count, since anybody can start one with such a command line."""
    for process in glob("/proc/[0-9]*"):
        words = read(process, "cmdline").split("\0")
        for name, main_class in MAIN_CLASSES.items():
            if main_class in words and re.search(rf"^Uid:\t{uid}\t", read(process, "status"), re.M):
                started = read(process, "stat").rpartition(")")[2].split()[19:20]
                identity = " ".join([read("/proc", "sys/kernel/random/boot_id").strip(), process, *started])
                environment = dict(item.partition("=")[::2] for item in read(process, "environ").split("\0"))
                yield name, Daemon(identity, _own_unit(process), environment)


def _check_release(home: str) -> None:
    for folder in (home, f"{home}/share/hadoop/yarn"):
        for jar in glob(f"{escape(folder)}/hadoop-yarn-common-[0-9]*.jar"):
            version = tuple(map(int, re.findall(r"\d+", os.path.basename(jar))[:2]))
            if version < OLDEST:
                cause = "{} holds Hadoop {}, which cannot schedule GPUs.".format(home, ".".join(map(str, version)))
                raise Refusal(Problem("hadoop_too_old", cause, "Upgrade to Hadoop 3.1 or later."))


def find(asked: Mapping[str, Any]) -> Installation:
    """From a module's `ARGUMENTS`, else from the running daemons, else from the usual places."""
    try:
        user = pwd.getpwnam(asked["yarn_user"])
    except KeyError:
        user = None
    daemons = dict(_daemons(user.pw_uid)) if user else {}
    environment = json.loads(contents(CLOSED) or b"{}").get("environment", {})
    for daemon in daemons.values():
        environment.update(daemon.environment)
    homes = [environment.get("HADOOP_YARN_HOME"), environment.get("HADOOP_HOME"), *USUAL_HOMES]
    home = asked["home"] or next((path for path in homes if path and os.path.isdir(path)), None)
    given = asked["conf_dir"] or environment.get("HADOOP_CONF_DIR")
    places = [given] if given else [*([f"{home}/etc/hadoop"] if home else []), USUAL_CONF]
    conf_dir = next((place for place in places if os.path.isfile(f"{place}/yarn-site.xml")), None)
    if conf_dir is None:
        cause = "There is no yarn-site.xml in {}.".format(" or ".join(places))
        raise Refusal(Problem("hadoop_not_found", cause, "Set the role's conf_dir to the folder that holds it."))
    if home:
        _check_release(home)
    return Installation(home, conf_dir, user, daemons)
