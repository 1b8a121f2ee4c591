import re
import shutil
import socket
import subprocess
import sys

import pytest
from gpufleet.lab import Lab, LabError, Node, host, names, prune
from gpufleet.lab.docker import LABEL, docker, labelled
from support.ansible import play_tasks
from support.labs import connect
from support.tools import REPO, on_python36, run

PING = [{"ansible.builtin.ping": {}}]


@pytest.fixture(scope="module")
def own_key(tmp_path_factory):
    key = tmp_path_factory.mktemp("key") / "key"
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    return key


@pytest.fixture(scope="module")
def lab(make_lab, own_key):
    return make_lab(
        Node("n1", ["left", "both"], vars={"side": "left"}),
        Node("n2", ["both"]),
        Node("outsider", ["both"], in_inventory=False),
        image="debian:12",
        vars={"side": "any"},
        authorized_keys=[own_key.with_suffix(".pub").read_text()],
    )


def ssh(address, key, known_hosts):
    options = ["BatchMode=yes", "IdentitiesOnly=yes", "StrictHostKeyChecking=yes", f"UserKnownHostsFile={known_hosts}"]
    command = ["ssh", "-F", "none", "-i", key, *(f"-o{option}" for option in options), f"lab@{address}", "id -un"]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_ansible_reaches_the_inventory_s_nodes_with_their_groups_and_variables(lab):
    expected = "side == ('left' if 'left' in group_names else 'any')"
    done = play_tasks(lab, [*PING, {"ansible.builtin.assert": {"that": expected}}], hosts="both").ok()
    assert set(done.stats) == {"n1", "n2"}


def test_host_keys_are_pinned_and_an_extra_key_logs_in(lab, own_key, tmp_path):
    assert ssh(lab.address("n1"), own_key, lab.known_hosts).stdout == "lab\n"
    swapped = tmp_path / "known_hosts"
    swapped.write_text(lab.known_hosts.read_text().splitlines()[1].replace(lab.address("n2"), lab.address("n1")))
    assert "Host key verification failed" in ssh(lab.address("n1"), own_key, swapped).stderr


def test_nodes_boot_cleanly_and_know_each_other(lab):
    node = connect(lab, "n1")
    assert node.check_output("systemctl is-system-running --wait") == "running"
    assert node.check_output("getent hosts n2").split() == [lab.address("n2"), "n2"]
    assert lab.run("n1", "cat", "/etc/machine-id") != lab.run("n2", "cat", "/etc/machine-id")


def test_a_node_s_services_cannot_change_the_host_s_kernel(lab):
    for tree in ("/proc/sys", "/sys"):
        assert lab.run("n1", "findmnt", "--noheadings", "--output=VFS-OPTIONS", tree).startswith("ro,")


def test_the_host_s_trust_reaches_root_over_ssh(lab):
    node = connect(lab, "n1")
    ours = host.trust()[host.NODE_BUNDLE][0]
    python_s = "python3 -c 'import ssl; print(ssl.get_default_verify_paths().cafile)'"
    for where in (python_s, "printenv PIP_CERT"):
        assert node.file(node.check_output(f"sudo {where}")).content == ours


def test_nftables_filters_and_a_later_node_installs_from_the_cache(lab, make_lab):
    lab.run("n2", "sh", "-c", "apt-get update -qq && apt-get install -qq --no-install-recommends nftables")
    rules = "table inet test { chain in { type filter hook input priority 0; ip saddr %s reject; }; }"
    lab.run("n2", "nft", "-f", "-", stdin=(rules % lab.address("outsider")).encode())
    knock = ("python3", "-c", "import socket; socket.create_connection(('n2', 22), 10)")
    lab.run("n1", *knock)
    with pytest.raises(LabError, match="ConnectionRefusedError"):
        lab.run("outsider", *knock)

    later = make_lab(Node("n1"), image="debian:12")
    later.run("n1", "apt-get", "update", "-qq")
    assert "Need to get 0 B" in later.run("n1", "apt-get", "install", "-y", "--no-install-recommends", "nftables")


def test_downloads_are_shared(lab):
    path = lab.run("n1", "mktemp", "-p", "/var/cache/gpufleet")
    assert path in lab.run("n2", "rm", "-v", path)


def test_nodes_reach_a_server_at_the_gateway(lab):
    with socket.create_server((lab.gateway, 0)) as server:
        lab.run("n1", "python3", "-c", f"import socket; socket.create_connection({server.getsockname()}, 10)")
        assert server.accept()[1][0] == lab.address("n1")


def test_a_restart_keeps_the_disk_and_the_address(lab):
    lab.run("n1", "touch", "/root/kept", "/run/lost")
    play_tasks(lab, PING, hosts="n1").ok()
    lab.restart("n1")
    node = connect(lab, "n1")
    assert node.run("sudo test -e /root/kept -a ! -e /run/lost").succeeded
    assert node.check_output("hostname -I").split() == [lab.address("n1")]


def test_a_node_of_another_image_joins_later(make_lab):
    lab = make_lab(Node("n1"), image="debian:12")
    Lab.attach(lab.name).add(Node("late", ["new"], image="debian:13"))
    late = Lab.attach(lab.name).address("late")
    assert lab.run("n1", "getent", "hosts", "late").split()[0] == late
    assert set(play_tasks(lab, PING, hosts="new").ok().stats) == {"late"}
    assert lab.run("late", "cat", "/etc/debian_version").startswith("13")


def test_the_oldest_and_newest_ansible_work(make_lab, core_216, core_newest):
    lab = make_lab(Node("old", **on_python36()), Node("new"), image="debian:12")

    def versions(node, core, expected):
        tasks = [{"ansible.builtin.setup": {"gather_subset": "min"}}, {"ansible.builtin.assert": {"that": expected}}]
        return play_tasks(lab, tasks, hosts=node, core=core)

    versions("old", core_216, ["ansible_version.minor == 16", "ansible_facts.python.version.minor == 6"]).ok()
    versions("new", core_newest, ["ansible_version.minor >= 21"]).ok()


def test_fixed_addresses_are_kept_and_a_failed_start_leaves_nothing(make_lab):
    first = make_lab(Node("n1"))
    first.down()
    fixed = first.address("n1")
    lab = make_lab(Node("free"), Node("fixed", address=fixed), subnet=first.subnet)
    assert lab.run("fixed", "hostname", "-I") == fixed != lab.address("free")

    broken = Lab(lab.name, [Node("a"), Node("b", mounts={"/x": "/no/such/folder"})])
    with pytest.raises(LabError, match="/no/such/folder"):
        broken.up()
    assert lab.name not in names()
    assert not labelled("container", f"{LABEL}={lab.name}")
    assert not lab.folder.exists()


def test_a_killed_lab_resumes_or_is_pruned(make_lab):
    lab = make_lab(Node("n1"))
    lab.run("n1", "touch", "/root/kept")
    docker("kill", lab.container("n1"))
    assert Lab(lab.name, [Node("n1")]).resume().run("n1", "ls", "/root") == "kept"
    prune(lab.name)
    assert lab.name in names()
    docker("kill", lab.container("n1"))
    shutil.rmtree(lab.folder)
    prune(lab.name)
    assert lab.name not in names()


def test_the_command_line():
    command = (sys.executable, "-m", "gpufleet.lab")
    try:
        inventory = run(*command, "up", "test-command", "n1=a,b", "--var", "answer=42").splitlines()[-1]
        play_tasks(inventory, [*PING, {"ansible.builtin.assert": {"that": "answer == 42"}}], hosts="a:&b").ok()
        assert "gpufleet-test-command-n1" in run(*command, "list")
    finally:
        run(*command, "down", "test-command")
    assert "test-command" not in names()


def test_every_vendor_that_the_collection_names_is_loopback_on_a_node(make_lab):
    sources = [path for folder in ("plugins", "roles") for path in (REPO / folder).rglob("*.*")]
    texts = (path.read_text() for path in sources if path.suffix in (".py", ".yml", ".json"))
    named = {name for text in texts for name in re.findall(r"https://([a-z][\w.-]+\.[a-z]+)", text)}
    vendors = sorted(name for name in named if not name.endswith("example.org"))
    lab = make_lab(Node("node"))
    assert len(vendors) > 5
    assert {lab.run("node", "getent", "ahostsv4", name).split()[0] for name in vendors} == {"127.0.0.1"}
