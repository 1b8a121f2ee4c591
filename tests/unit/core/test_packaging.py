"""What surrounds the package managers: their locks, their interrupted work and their errors."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.packaging import dpkg
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.packaging.busy import wait_until_free
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.packaging.failures import diagnose
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.packaging.fetching import fetch
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.crashes import explained

HOLD = (
    "import fcntl, sys; fcntl.lockf(file := open(sys.argv[1], 'w'), fcntl.LOCK_EX); print(flush=True); sys.stdin.read()"
)
needs_apt = pytest.mark.skipif(not shutil.which("apt-config"), reason="apt is needed")


@contextmanager
def holding(path):
    with subprocess.Popen([sys.executable, "-c", HOLD, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield holder.pid


def test_unfinished_packages_come_from_the_database_and_its_journal(tmp_path):
    states = {
        "whole": "install ok installed",
        "held": "hold ok installed",
        "gone": "deinstall ok config-files",
        "cut": "install reinstreq half-installed",
        "raw": "install ok unpacked",
        "owing": "install ok triggers-pending",
    }
    assert dpkg.unfinished(tmp_path) == []
    stanzas = (f"Package: {name}\nStatus: {state}\nDescription: x\n Package: no\n" for name, state in states.items())
    (tmp_path / "status").write_text("\n".join(stanzas))
    (tmp_path / "updates").mkdir()
    (tmp_path / "updates/0001").write_text("Package: new\nStatus: install ok installed\n")
    assert dpkg.unfinished(tmp_path) == ["cut", "new", "owing", "raw"]


def test_a_lock_is_waited_for_and_its_holder_named(tmp_path):
    lock = tmp_path / "lock"
    with holding(lock) as pid, pytest.raises(Refusal, match=rf"\(process {pid}\) holds {lock}"):
        wait_until_free(0.3, [str(tmp_path / "missing"), str(lock)], [])
    wait_until_free(0, [str(lock)], [])


def test_a_pid_file_counts_only_while_a_package_manager_has_that_number(tmp_path):
    file = tmp_path / "dnf.pid"
    with holding(tmp_path / "other") as pid:
        file.write_text(str(pid))
        with pytest.raises(Refusal, match=r"dnf\.pid"):
            wait_until_free(0, [], [str(file)])
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        for text in (str(pid), "", str(stranger.pid)):
            file.write_text(text)
            wait_until_free(0, [], [str(file)])


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("E: You don't have enough free space in /var/cache/apt/archives/.", "disk_full"),
        ("E: Failed to fetch http://x/a.deb  Error writing to file - write (28: No space left on device)", "disk_full"),
        ("  At least 25MB more space needed on the / filesystem.", "disk_full"),
        ("E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 7 (apt)", "package_locked"),
        ("E: Failed to fetch http://x/a.deb  Hash Sum mismatch", "checksum_mismatch"),
        ("E: Failed to fetch http://me:hunter2@x/a.deb  404  Not Found", "download_failed"),
        ("Error: Error downloading packages:", "download_failed"),
    ],
)
def test_the_line_that_gives_the_cause_is_picked_out(line, code):
    problem = diagnose("It failed", f"Reading package lists...\n{line}\nE: Sub-process returned an error code (1)")
    assert problem.code == code
    assert line[-10:] in problem.cause
    assert "Reading" not in problem.cause and "hunter2" not in problem.cause


def test_an_unknown_failure_is_quoted():
    problem = diagnose("It failed", "No package matching 'x' is available")
    assert (problem.code, problem.cause) == ("package_manager", "It failed: No package matching 'x' is available\n")


@needs_apt
@pytest.mark.parametrize(("then", "code"), [("", None), ("sleep 600", "download_failed")])
def test_a_download_is_ended_only_when_nothing_arrives(tmp_path, then, code):
    (tmp_path / "partial").mkdir()
    script = f"for _ in $(seq 30); do echo >>{tmp_path}/partial/file; sleep 0.1; done; {then}"
    status, said = fetch(["sh", "-c", script, f"-oDir::Cache::Archives={tmp_path}"], seconds=2)
    assert os.path.getsize(tmp_path / "partial/file") == 30
    assert (diagnose("", said).code if status else None) == code


def test_a_module_that_could_not_be_unpacked_names_the_full_disk():
    crashed = {"failed": True, "msg": "MODULE FAILURE", "module_stderr": "Traceback\nOSError: No space left on device"}
    assert explained(crashed)["gpufleet"]["problems"][0]["code"] == "disk_full"
    for other in ({"failed": True, "msg": "No such user"}, {"stderr": "No space left on device"}):
        assert explained(other) is other
