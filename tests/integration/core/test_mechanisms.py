"""The shared mechanisms on a real node, under the oldest supported Ansible and Python."""

import hashlib
import io
import random
import tarfile

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.files import MARK
from gpufleet.lab import Node
from standins.file_server import serve
from support.ansible import play, play_tasks
from support.tools import REPO, on_python36

UNIT = "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"


@pytest.fixture(scope="module")
def lab(make_lab):
    downloads = {"gpufleet_download_dir": "/var/tmp/downloads", "gpufleet_keep_downloads": False}
    return make_lab(Node("old", ["any"], **on_python36()), vars=downloads)


@pytest.fixture
def run(lab, core_216):
    return lambda *tasks, flags=(), **variables: play_tasks(lab, list(tasks), *flags, core=core_216, vars=variables)


def sleeper(setting, **options):
    request = {
        "files": [{"path": "/etc/sleeper.conf", "secret_content": setting, "mode": "0600"}],
        "units": [{"name": "sleeper.service", "content": UNIT, "watches": ["/etc/sleeper.conf"]}],
    }
    return {"gpufleet.cluster.service": {**request, **options}}


def archive(**files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def unpacking(data, into, **options):
    request = {"name": "tool.tgz", "checksum": hashlib.sha256(data).hexdigest(), **options}
    return {"gpufleet.cluster.artifact": {**request, "unpack": {"into": into, "requires": ["tool"]}}}


def test_a_restart_is_owed_until_it_is_made(lab, run):
    def pid():
        return lab.run("old", "systemctl", "show", "--property=MainPID", "sleeper")

    assert run(sleeper("first-value"), sleeper("first-value")).ok().changed == 1
    started = pid()

    tasks = sleeper("held-value", hold=True), sleeper("second-value"), sleeper("second-value")
    waiting = run(*tasks, flags=["--diff", "-vvv"]).ok()
    assert [(len(item["changes"]), len(item["pending"])) for item in waiting.reports["old"]] == [(0, 1), (1, 1), (0, 1)]
    assert "second-value" not in waiting.output and "first-value" not in waiting.output
    assert pid() == started

    assert not run(sleeper("first-value"), flags=["--check"]).ok().reports["old"][0]["pending"]
    assert run(sleeper("second-value", restart=True), sleeper("second-value", restart=True)).ok().changed == 1
    assert pid() != started


def test_a_users_own_file_is_kept_and_put_back(lab, run):
    lab.run("old", "tee", "/usr/local/bin/tool", stdin=b"mine")
    removal = {"gpufleet.cluster.service": {"absent_paths": ["/usr/local/bin/tool"]}}
    ours = {"gpufleet.cluster.service": {"files": [{"path": "/usr/local/bin/tool", "content": f"# {MARK}"}]}}
    assert run(ours, removal, removal).ok().changed == 2
    assert lab.run("old", "cat", "/usr/local/bin/tool") == "mine"


def test_files_come_from_a_mirror_a_proxy_or_the_controller(lab, run, tmp_path):
    data = archive(tool=b"one")
    (tmp_path / "tool.tgz").write_bytes(data)
    with serve({"tool.tgz": data}, lab.gateway) as server:
        origin = {"urls": [f"{server.url}/origin/tool.tgz"]}
        run(
            {**unpacking(data, "/opt/a", **origin), "vars": {"gpufleet_mirror": f"{server.url}/mirror/"}},
            {**unpacking(data, "/opt/b", **origin), "vars": {"gpufleet_proxy": server.url}},
            {**unpacking(data, "/opt/c", **origin), "vars": {"gpufleet_artifacts": str(tmp_path)}},
            unpacking(data, "/opt/d", background=True, **origin),
            unpacking(data, "/opt/d", **origin),
        ).ok()
    assert [path for path, _ in server.requests] == ["/mirror/tool.tgz", *origin["urls"], "/origin/tool.tgz"]
    assert lab.run("old", "sh", "-c", "cat /opt/[abcd]/tool") == "one" * 4
    assert lab.run("old", "find", "/var/tmp/downloads", "-type", "f", "-size", "+0") == ""


def test_a_wrong_archive_leaves_the_installed_folder_alone(lab, run, tmp_path):
    good, wrong = archive(tool=b"good"), archive(other=b"wrong")
    (tmp_path / "good").write_bytes(good)
    (tmp_path / "wrong").write_bytes(wrong)
    failed = run(
        unpacking(good, "/srv/tool", src=str(tmp_path / "good")),
        unpacking(wrong, "/srv/tool", src=str(tmp_path / "wrong")),
    )
    assert failed.codes == {"archive_unusable"}
    assert (
        lab.run("old", "find", "/srv", "-type", "f", "!", "-name", ".gpufleet-files", "-exec", "cat", "{}", "+")
        == "good"
    )


@pytest.mark.parametrize(
    ("inventory", "code", "words"),
    [
        ("[web]\nold\n", "inventory_no_hosts", "spark_master"),
        ("[spark_worker]\nold\n", "inventory_head_count", "missing or empty"),
        ("[spark_master]\none\ntwo\n", "inventory_head_count", "2 hosts (one, two)"),
    ],
)
def test_an_inventory_that_cannot_work_is_refused_before_any_connection(tmp_path, inventory, code, words):
    (tmp_path / "hosts.ini").write_text(inventory + "[all:vars]\nansible_host=127.0.0.1\nansible_port=1\n")
    refused = play(tmp_path / "hosts.ini")
    assert (refused.rc, refused.codes, list(refused.stats)) == (2, {code}, ["localhost"])
    assert words in refused.output


def test_a_slow_download_shows_its_progress_and_no_failure(lab, run):
    data = archive(tool=random.Random(0).randbytes(4 << 20))
    with serve({"tool.tgz": data}, lab.gateway) as server:
        server.seconds_per_mib = 2
        slow = run(unpacking(data, "/opt/slow", urls=[f"{server.url}/tool.tgz"])).ok()
    assert "downloading: [old] tool.tgz" in slow.output
    assert not [path for path in REPO.glob("roles/*/tasks/*.yml") if "until:" in path.read_text()]  # FAILED - RETRYING


def test_a_tree_that_an_earlier_release_unpacked_without_a_manifest_stays(lab, run):
    lab.run("old", "install", "-D", "/dev/null", "/opt/gpufleet/tool-1/bin/tool")
    (report,) = run({"gpufleet.cluster.service": {"absent_trees": ["/opt/gpufleet/tool-1"]}}).ok().reports["old"]
    assert [item["code"] for item in report["warnings"]] == ["tree_kept"]
    lab.run("old", "test", "-e", "/opt/gpufleet/tool-1/bin/tool")
