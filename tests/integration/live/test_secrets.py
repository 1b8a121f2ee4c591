"""Every kind of secret is planted, and then looked for wherever other people can read."""

import base64
import hashlib
import io
import json
import tarfile

import pytest
from integration.live.cluster import MEMBERS, items
from standins.cloudera.lab import managing
from standins.cloudera.manager import Manager
from standins.cloudera.server import PASSWORD
from standins.file_server import serve
from support.ansible import play, play_tasks

JAVAC = b"#!/bin/sh\necho javac 8\n"


def jdk_archive():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, data in {"bin/java": JAVAC, "bin/javac": JAVAC, "release": b'JAVA_VERSION="1.8.0"'}.items():
            member = tarfile.TarInfo(f"jdk/{name}")
            member.size, member.mode = len(data), 0o755
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def on_nodes(cluster):
    """The journals, which hold sudo's log too, and every command line that was seen."""
    script = "journalctl --no-pager --all --output=verbose; cat /var/log/command-lines"
    return {node: cluster.shell(node, script) for node in MEMBERS}


def found(secrets, places):
    return {
        place: [word for word in secrets if word in text]
        for place, text in places.items()
        if any(word in text for word in secrets)
    }


def test_no_secret_of_any_target_shows_on_a_node_or_on_the_controller(cluster, logs, tmp_path):
    lab, ansible_log = cluster.lab, tmp_path / "ansible.log"
    with cluster.watching_processes():
        assert cluster.command("plan")["exit_code"] == 0
        changed = {"spark_secret": "planted-second-secret"}
        dry = play(
            lab, "site.yml", "--check", "--diff", "-vvvv", vars=changed, env={"ANSIBLE_LOG_PATH": str(ansible_log)}
        )
        with managing(lab, Manager({"w1.example.test": 0}), tmp_path, ["w1"]):
            entries = [
                {"include_role": {"name": "gpufleet.cluster.cdp_gpu", "tasks_from": name}}
                for name in ("main", "drain", "resume")
            ]
            settings = {"cdp_gpu_host_type": "cpu", "cdp_gpu_api_host": "w1"}
            lab.run("w1", "ln", "-sf", "/bin/true", "/usr/local/bin/klist")
            cloudera = play_tasks(lab, entries, "-vvvv", "--diff", hosts="w1", vars=settings).ok()
    for name in [name for name in lab.vars if name.startswith("cdp_gpu")]:
        del lab.vars[name]
    lab.save()

    stored = cluster.shell(
        "head", "for file in /etc/gpufleet/secrets/htcondor-* /etc/condor/passwords.d/POOL; do cat $file; echo; done"
    )
    secrets = ["planted-", PASSWORD[:6], *(word.rpartition(".")[2] for word in stored.split())]
    assert len(secrets) == 7
    controller = {"first": cluster.first.output, "dry": dry.ok().output, "cloudera": cloudera.output}
    controller |= {path.name: path.read_text() for path in [ansible_log, *logs.iterdir()]}
    nodes = on_nodes(cluster)
    assert all("sudo" in text and "BECOME-SUCCESS" in text for text in nodes.values())
    assert found(secrets, controller | nodes) == {}


@pytest.mark.parametrize("password", ["hushed/word", "hushed@word"])
def test_a_password_in_a_url_is_used_and_never_shown(cluster, tmp_path, password):
    lab, data = cluster.lab, jdk_archive()
    jdk = {
        "jdk_version": 8,
        "jdk_archive_checksum": hashlib.sha256(data).hexdigest(),
        "gpufleet_download_dir": "/var/tmp/a",
    }
    lab.run("w2", "sh", "-c", "rm -rf /var/tmp/a /opt/gpufleet/jdk-8-*")
    with serve({"jdk.tar": data}, lab.gateway) as server, cluster.watching_processes():
        server.seconds_per_mib = 2  # Long enough for the command line to be seen.
        url = server.url.replace("//", f"//ann:{password}@")
        stage = [{"include_role": {"name": "gpufleet.cluster.jdk", "tasks_from": "stage"}}]
        through = {**jdk, "jdk_archive": f"{url}/jdk.tar", "gpufleet_proxy": url}
        staged = play_tasks(lab, stage, "-vvvv", hosts="w2", vars=through)
        (tmp_path / "wrong.json").write_text(json.dumps({**jdk, "jdk_version": 11, "jdk_archive": f"{url}/none.tar"}))
        failed = cluster.command("apply", "--role=jdk", "--limit=w2", "-e", f"@{tmp_path}/wrong.json")
    assert found(["hushed"], {"staged": staged.output, "summary": json.dumps(failed), **on_nodes(cluster)}) == {}
    assert "404" in failed["hosts"]["w2"]["problems"][0]["cause"]
    login = "Basic " + base64.b64encode(f"ann:{password}".encode()).decode()
    headers = {name.lower(): value for name, value in server.requests[0][1].items()}
    assert staged.ok() and headers["authorization"] == headers["proxy-authorization"] == login
    assert (
        cluster.shell("w2", "grep -rl hushed /home/lab/.ansible /tmp /var/tmp || true; rm -r /opt/gpufleet/jdk-8-*")
        == ""
    )


def test_a_name_taken_out_of_spark_users_loses_the_secret_and_others_are_named(cluster):
    cluster.shell("head", "useradd ann; useradd bob; gpasswd --add bob spark")
    try:
        cluster.run("spark", "--limit=head", spark_users=["lab", "ann"]).ok()
        assert "spark" in cluster.shell("head", "id ann")
        run = cluster.run("spark", "--limit=head").ok()
        assert cluster.shell("head", "getent group spark").rpartition(":")[2].split(",") == ["lab", "bob"]
        assert ["bob" in item["cause"] for item in items(run, "warnings", "head")] == [True]
    finally:
        cluster.shell("head", "userdel ann; userdel bob")
