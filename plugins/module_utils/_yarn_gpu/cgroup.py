"""The devices cgroup that a GPU NodeManager must be able to write, now and after every boot."""

import grp
import os
from functools import partial
from glob import glob
from typing import Iterator

from .._core import files
from .._core.files import Step
from .._core.report import Change
from .._core.service import ROOT_FILE
from .._core.systemd import UNITS, unit_path
from .installation import drop_in
from .wanted import Isolation

UNIT = "gpufleet-yarn-cgroup.service"
AT_BOOT = f"{UNITS}/basic.target.wants/{UNIT}"

# It runs ahead of every ordinary service, however the NodeManager is started. Directory services are not up by then,
# hence the numeric owner. It does not stay active, so that each start of the NodeManager's unit runs it again.
UNIT_TEXT = """# {mark}
[Unit]
Description=The devices cgroup in which YARN isolates GPUs
DefaultDependencies=no
After=local-fs.target
Before=basic.target

[Service]
Type=oneshot
ExecStart=/bin/mkdir -p {path}
ExecStart=/bin/chown {user.pw_uid}:{user.pw_gid} {path}
"""
DROP_IN_TEXT = f"""# {files.MARK}
[Unit]
Wants={UNIT}
After={UNIT}
"""


def steps(isolation: Isolation, nodemanager_unit: "str | None") -> Iterator["Step | None"]:
    user, path = isolation.user, isolation.cgroup
    text = UNIT_TEXT.format(mark=files.MARK, path=path, user=user)
    yield files.file_step(dict(ROOT_FILE, path=unit_path(UNIT), content=text))
    yield files.link_step({"path": AT_BOOT, "target": unit_path(UNIT)})
    if nodemanager_unit:
        yield files.file_step(dict(ROOT_FILE, path=drop_in(nodemanager_unit, "gpu"), content=DROP_IN_TEXT))
    # A NodeManager that is set to mount the controller itself may not have done so yet.
    if os.path.isdir(path.partition("/devices/")[0] + "/devices"):
        owner = {"owner": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        yield files.directory_step(dict(owner, path=path, mode="0755"))


def removal_steps() -> Iterator["Step | None"]:
    """The cgroup itself may hold running containers. It goes with the next boot."""
    for path in (*glob(drop_in("*", "gpu")), *glob(AT_BOOT)):
        yield Step(Change(path, "present", None), partial(remove, path))
    yield files.removal_step(unit_path(UNIT))


def remove(path: str) -> None:
    """Remove a drop-in or a link of ours, and its folder if that is then empty."""
    os.unlink(path)
    if not os.listdir(os.path.dirname(path)):
        os.rmdir(os.path.dirname(path))
