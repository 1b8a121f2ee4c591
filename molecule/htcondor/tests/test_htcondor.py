"""The pool as a student uses it, and as an admin changes it."""

import re

import pytest
from support.ansible import play
from support.waiting import eventually

PLAYBOOK = "playbooks/htcondor.yml"
KEY = "/etc/condor/passwords.d/POOL"
# Says what it was given, and holds its GPUs until the file /run/hold goes from its machine.
PROGRAM = (
    '#!/bin/sh\nread ids; echo "$ids|$CUDA_VISIBLE_DEVICES|$(id -un)"\nwhile [ -e /run/hold ]; do sleep 0.3; done\n'
)


@pytest.fixture(scope="module")
def student(lab):
    return lambda script, stdin=b"": lab.run("head", "runuser", "--login", "student", "-c", script, stdin=stdin)


def table(output):
    header, _, *rows = output.partition("\n\n")[0].splitlines()
    return [dict(zip(header.split(), row.split(None, len(header.split()) - 1), strict=True)) for row in rows]


def states(student):
    return sorted(row["ST"] for row in table(student("jview")))


def submit(student, name, gpus=1, queue="TEST"):
    """Submit the example's description, edited as its comments say, from a folder with spaces in its name."""
    folder = f"/work/student/{name} job"
    student(f"mkdir '{folder}' && cd '{folder}' && cat > 'my exec' && chmod +x 'my exec'", PROGRAM.encode())
    description = student("cat example/cmd")
    for old, new in {
        "Initialdir = .": f"Initialdir = {folder}",
        "Arguments = ./jexec inp.txt": "Arguments = \"'./my exec' inp.txt",
        "inp.txt out.txt\n\n": 'inp.txt out.txt"\n\n',
        "request_gpus = 1": f"request_gpus = {gpus}",
        '# Requirements = MTYPE == "GPU"': f'Requirements = MTYPE == "{queue}"',
    }.items():
        assert old in description
        description = description.replace(old, new)
    said = student(f"cd '{folder}' && echo GPU_ID > inp.txt && cat > cmd && condor_submit cmd", description.encode())
    return re.search(r"cluster (\d+)", said)[1]


def output(student, name):
    return student(f"cat '/work/student/{name} job/out.txt'").strip().split("|")


def test_an_empty_pool_lists_its_queues(student):
    assert table(student("jview")) == []
    said = student("nodelist")
    assert [(row["MTYPE"], row["Config"][:5], row["State"], row["NP"]) for row in table(said)] == [
        ("TEST", "2GPU-", "Unclaimed", "2"),
        ("SMALL", "1GPU-", "Unclaimed", "1"),
    ]
    assert "Number of TEST: total=02, busy=00, free=02" in said


def test_the_example_runs_as_it_stands_and_adds_to_its_output(student):
    student("cd example && echo earlier > out.txt && condor_submit cmd")
    eventually(lambda: not student("condor_q -af ClusterId"))  # jview sees a first job some seconds late.
    assert re.fullmatch(
        r"earlier\nOn \w+, using the GPU ids: 0 \(which are GPU-\w+\)\nDone.", student("cat example/out.txt")
    )
    assert student("head -1 example/inp.txt") == "GPU_ID"


def test_jobs_share_a_machine_and_outlive_a_change_of_configuration(lab, student):
    eventually(lambda: "Claimed" not in student("nodelist"))
    lab.run("pair", "touch", "/run/hold")
    ids = [submit(student, name) for name in ("first", "second", "third")]
    eventually(lambda: states(student) == ["I", "R", "R"])
    eventually(lambda: "Number of TEST: total=02, busy=02, free=00" in student("nodelist"))
    running = table(student("jview"))[0]
    assert [running[column] for column in ("JobID", "User", "NGPU", "Host", "Queue", "Wdir")] == [
        *(ids[0], "student", "1", "pair", "TEST", "/work/student/first job")
    ]

    student("echo mine > example/cmd.mine; echo '# edited' >> example/cmd")
    settings = {**lab.vars["htcondor_settings"], "NUM_CPUS": 5, "MAX_JOBS_RUNNING": 77}
    changed = play(lab, PLAYBOOK, vars={"htcondor_settings": settings}).ok()
    waiting = {host for host, reports in changed.reports.items() if any(report["pending"] for report in reports)}
    assert waiting == {"head", "pair"}
    assert lab.run("head", "condor_config_val", "-schedd", "MAX_JOBS_RUNNING") == "77"
    assert student("tail -1 example/cmd") == "# edited"
    assert student(f"condor_q {ids[0]} {ids[1]} -af NumShadowStarts JobStatus").split() == ["1", "2"] * 2

    student(f"condor_rm {ids[2]}")
    both = submit(student, "both", gpus=2)
    lab.run("pair", "rm", "/run/hold")
    eventually(lambda: not states(student))
    first, second = output(student, "first"), output(student, "second")
    assert first[0] == second[0] == "0" and first[1] != second[1] and first[2] == "student"
    assert output(student, "both")[0] == "0 1", both


def test_accounts_match_and_only_the_manager_has_the_key(lab):
    assert len({lab.run(name, "id", "-u", "student") for name in ("head", "pair", "single")}) == 1
    assert lab.run("head", "stat", "-c", "%U %a", KEY) == "root 600"
    assert lab.run("pair", "ls", "-A", "/etc/condor/passwords.d") == ""


def test_the_submit_host_builds_for_the_pools_gpus(student):
    student("make -C cuda-workspace")
    assert "sm_90" in student("grep -aom1 'sm_90' cuda-workspace/out/vector_add.o")


def test_a_host_without_a_token_cannot_join_and_a_run_repairs_it(lab, student):
    lab.run("single", "systemctl", "stop", "condor")
    eventually(lambda: "SMALL" not in student("nodelist"))
    lab.run("single", "sh", "-c", "rm /etc/condor/tokens.d/* /var/log/condor/StartLog; systemctl start condor")
    eventually(lambda: "AUTHENTICATE" in lab.run("single", "sh", "-c", "cat /var/log/condor/StartLog; true"))
    assert "SMALL" not in student("nodelist")
    play(lab, PLAYBOOK, "--limit", "single", "--skip-tags", "prove").ok()
    assert "SMALL" in student("nodelist")


def test_a_machine_that_offers_too_few_gpus_fails_the_play(lab):
    short = play(lab, PLAYBOOK, "--limit", "pair", vars={"simulated_gpus": 1, "htcondor_timeout": 15})
    assert short.codes == {"node_gpu_count"}


def test_a_machine_leaves_after_its_job_and_comes_back(lab, student):
    gone = {"htcondor_state": "absent"}
    lab.run("single", "touch", "/run/hold")
    submit(student, "last", queue="SMALL")
    eventually(lambda: states(student) == ["R"])
    assert play(lab, PLAYBOOK, "--limit", "single", vars={**gone, "gpufleet_drain_seconds": 2}).codes == {
        "drain_timeout"
    }
    assert states(student) == ["R"] and "Drained" not in student("nodelist")

    lab.run("single", "rm", "/run/hold")
    play(lab, PLAYBOOK, "--limit", "single", vars=gone).ok()
    assert output(student, "last")[0] == "0"
    assert (
        lab.run(
            "single", "sh", "-c", "grep -rls gpufleet /etc/condor /etc/apt/pref* /etc/systemd /opt/bin /usr/local; true"
        )
        == ""
    )
    lab.run("single", "test", "-d", "/work/student")

    back = play(lab, PLAYBOOK, "--limit", "single").ok()
    assert any("single" in report["facts"].get("proof", {}).get("passed", []) for report in back.reports["single"])
