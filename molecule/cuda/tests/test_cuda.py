from standins.cuda_runfile.build import runfile
from standins.file_server import serve
from support.ansible import play_role, play_tasks

NODE = "builder"


def shell(lab, script, user="root"):
    """In a login shell, as a person would."""
    return lab.run(NODE, "runuser", "--login", user, "--shell=/bin/bash", "--command", f"set -e; {script}").strip()


def role(entry="main", name="cuda", **settings):
    include = {"name": f"gpufleet.cluster.{name}", "tasks_from": entry}
    return {"ansible.builtin.include_role": include, "vars": settings}


def test_a_user_builds_the_workspace_with_the_toolkit_on_their_path(lab):
    assert "release 13.0" in shell(lab, "nvcc --version", "lab")
    assert shell(lab, "cd cuda-workspace; make -s; ls out", "lab") == "vector_add.o"
    assert "/usr/local/cuda-13.0/lib64/libcudart.so.13" in shell(lab, "ldconfig -p")
    assert shell(lab, "find /usr/local/cuda/ ! -type l \\( ! -user root -o -perm /6022 \\)") == ""
    assert shell(lab, "ls /var/log /etc/ld.so.conf.d | grep -e nvidia -e '^cuda-' || true") == ""


def test_an_older_toolkit_is_staged_gets_its_own_gcc_and_the_way_back_needs_no_download(lab):
    link = {"ansible.builtin.command": "grep -q 13.0.2 /usr/local/cuda/version.json"}
    play_tasks(lab, [role("stage", cuda_version=11.8), link, role(cuda_version=11.8)]).ok()
    assert "release 11.8" in shell(lab, "nvcc --version", "lab")
    assert shell(lab, "g++ -dumpversion; readlink /usr/local/cuda/*/g++", "lab").split() == ["12", "/usr/bin/g++-11"]
    assert "timer.c" in shell(lab, "cd cuda-workspace; make", "lab")

    newer = {"cuda": [{"version": "13.0.3", "url": "file:///nowhere.run", "checksum": "sha256:" + "0" * 64}]}
    play_role(lab, "cuda", vars={"gpufleet_catalogue": newer}).ok()
    assert shell(lab, "readlink /usr/local/cuda") == "/usr/local/cuda-13.0"


def test_a_repair_keeps_an_added_library_in_use_and_a_move_names_it(lab):
    build = "gcc -shared -xc /dev/null -Wl,-soname,libcudnn.so.9 -o lib64/libcudnn.so.9"
    shell(lab, f"cd /usr/local/cuda; {build}; ldconfig; rm bin/nvcc")
    play_role(lab, "cuda").ok()
    assert "release 13.0" in shell(lab, "nvcc --version", "lab")
    assert shell(lab, "ls -d /usr/local/cuda-13* /usr/local/.cuda* 2>/dev/null || true") == "/usr/local/cuda-13.0"
    shell(lab, """python3 -c 'import ctypes; ctypes.CDLL("libcudnn.so.9")'""")

    moved = play_tasks(lab, [role(cuda_version=11.8), role()]).ok()
    (warning,) = (item for report in moved.reports[NODE] for item in report["warnings"])
    assert warning["code"] == "files_left_behind" and "libcudnn.so.9" in warning["cause"]
    shell(lab, "rm /usr/local/cuda/lib64/libcudnn.so.9")


def test_failures_are_told_apart_and_leave_the_default_alone(lab):
    cases = [
        ("12.4.1", "hollow", {"checksum": "sha256:" + "1" * 64}, {}, "checksum_mismatch"),
        ("12.4.1", "hollow", {}, {"cuda_tmpdir": "/mnt/small"}, "disk_full"),
        ("10.0.130", "partial", {}, {"cuda_host_compiler": "/usr/bin/g++"}, "cuda_installer_failed"),
        ("12.4.1", "broken", {}, {}, "cuda_cannot_compile"),
    ]
    shell(lab, "mkdir -p /mnt/small; mountpoint -q /mnt/small || mount -t tmpfs -o size=8k tmpfs /mnt/small")
    with serve({}, lab.gateway) as server:
        tasks = []
        for version, fault, changes, settings, _ in cases:
            path, checksum = runfile(version, fault)
            server.files[path.name] = path.read_bytes()
            entry = {"version": version, "url": f"{server.url}/{path.name}", "checksum": checksum, **changes}
            attempt = role(cuda_version=version, gpufleet_catalogue={"cuda": [entry]}, **settings)
            tasks.append({"block": [attempt], "rescue": [{"ansible.builtin.meta": "noop"}]})
        run = play_tasks(lab, tasks).ok()
    codes = [problem["code"] for report in run.reports[NODE] for problem in report["problems"]]
    assert codes == [case[-1] for case in cases], run.output
    assert shell(lab, "readlink /usr/local/cuda") == "/usr/local/cuda-13.0"
    assert shell(lab, "ls -A /usr/local | grep -e 10.0 -e 12.4 || true") == ""


def test_removal_keeps_what_is_not_ours_and_the_oldest_runfile_installs_afterwards(lab):
    shell(lab, "echo cudnn >/usr/local/cuda/lib64/libcudnn.so")
    absent = [role(cuda_state="absent"), role(name="cuda_workspace", cuda_workspace_state="absent")]
    play_tasks(lab, absent).ok()
    left = "find /usr/local /etc /var/lib/gpufleet -ipath '*cuda*' ! -type d"
    assert shell(lab, left) == "/usr/local/cuda-13.0/lib64/libcudnn.so"
    assert shell(lab, "ls cuda-workspace/out", "lab") == "vector_add.o"

    # Its Perl installer needs help to find its own module, and a crashed run has left a folder in its way.
    shell(lab, "mkdir -p /opt/nvidia/cuda-7.5/bin; touch /opt/nvidia/cuda-7.5/{.gpufleet-unfinished,bin/stray}")
    path, checksum = runfile("7.5.18", "hollow")
    with serve({path.name: path.read_bytes()}, lab.gateway) as server:
        server.faults = ["cut"]
        settings = {
            "cuda_version": 7.5,
            "cuda_prefix": "/opt/nvidia/",
            "cuda_host_compiler": "/usr/bin/g++",
            "gpufleet_catalogue": {
                "cuda": [{"version": "7.5.18", "url": f"{server.url}/{path.name}", "checksum": checksum}]
            },
            "gpufleet_download_dir": "/var/tmp/downloads",
            "gpufleet_keep_downloads": False,
        }
        play_tasks(lab, [role("download"), role()], vars=settings).ok()
        assert ["Range" in headers for _, headers in server.requests] == [False, True]
    assert shell(lab, "readlink /usr/local/cuda") == "/opt/nvidia/cuda-7.5"
    assert shell(lab, "ls /usr/local/cuda/bin").split() == ["nvcc", "nvcc.profile", "ptxas"]
    assert shell(lab, "find /var/tmp/downloads -name '*.run'") == ""
