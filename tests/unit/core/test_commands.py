import os
import pwd
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.commands import attempt, execute
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.waiting import wait_until


def test_a_list_as_long_as_apts_does_not_pass_through_ansibles_quadratic_reader():
    module = SimpleNamespace(get_bin_path=lambda name: name)  # It has no run_command.
    status, said = attempt(module, [sys.executable, "-c", "print('x' * (56 << 20))"])
    assert (status, len(said)) == (0, (56 << 20) + 1)


def test_streams_stay_apart_unless_they_are_merged():
    command = ["sh", "-c", "echo error >&2; cat; exit 3"]
    assert execute(command, data=b"input") == (3, "input", "error\n")
    assert execute(command, data=b"input", stderr=subprocess.STDOUT) == (3, "error\ninput", "")


def test_a_timeout_kills_the_commands_children_too(tmp_path):
    with pytest.raises(subprocess.TimeoutExpired):
        execute(["sh", "-c", "sleep 600 & echo $! >pid; wait"], cwd=str(tmp_path), seconds=1)
    program = Path("/proc", (tmp_path / "pid").read_text().strip(), "exe")
    assert wait_until(lambda: not program.exists(), 10)


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can become another user.")
@pytest.mark.parametrize("groups", [True, False])
def test_a_command_runs_as_another_user(groups):
    user = pwd.getpwnam("bin")
    status = execute(["cat", "/proc/self/status"], user=user, groups=groups).stdout
    fields = {name: values for name, *values in map(str.split, status.splitlines())}
    assert (fields["Uid:"], fields["Gid:"]) == ([str(user.pw_uid)] * 4, [str(user.pw_gid)] * 4)
    assert set(map(int, fields["Groups:"])) == set(os.getgrouplist("bin", user.pw_gid) if groups else [])
