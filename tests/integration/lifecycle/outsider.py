"""A lab node outside the inventory, which has each cluster's ordinary client but no secret."""

import json
import re
import subprocess

from gpufleet.lab import Node
from standins.pj2.cluster import GET, Cluster

NAME = "outsider"
OPEN = """
import socket, sys
from concurrent.futures import ThreadPoolExecutor
def connects(port):
    with socket.socket() as client:
        client.settimeout(5)
        return client.connect_ex((sys.argv[1], int(port))) == 0
print(*(port for port, yes in zip(sys.argv[2:], ThreadPoolExecutor(64).map(connects, sys.argv[2:])) if yes))
"""
JAVA = "/opt/gpufleet/jdk"
# Without any authentication, and as HTCondor's anonymous user.
LOGINS = [f"_CONDOR_SEC_CLIENT_AUTHENTICATION={wish}" for wish in ("OPTIONAL", "REQUIRED")]
RIGHTS = ["READ", "WRITE", "ADMINISTRATOR", "DAEMON", "NEGOTIATOR", "ADVERTISE_STARTD", "ADVERTISE_SCHEDD"]
MACHINE = 'MyType = "Machine"\nName = "outsider"\nMachine = "outsider"\nMyAddress = "<127.0.0.1:9618>"\n'


def listening(lab, node, protocol):
    """Every port but those of Docker's resolver."""
    sockets = [line.split()[3] for line in lab.run(node, "ss", "-Hln", f"--{protocol}").splitlines()]
    return {int(address.rpartition(":")[2]) for address in sockets if not address.startswith("127.0.0.11:")}


def reachable(lab, node, ports):
    return set(map(int, lab.run(NAME, "python3", "-c", OPEN, lab.address(node), *map(str, ports)).split()))


def attempt(lab, script):
    """What an ordinary user's command says as it fails."""
    command = f"timeout 120 sh -c '{script}' 2>&1; echo status $?"
    said = lab.run(NAME, "runuser", "--login", "lab", "--command", command)
    assert not said.endswith(("status 0", "status 124")), said
    return said


def _copy(lab, *paths):
    pack = ["docker", "exec", lab.container("head"), "tar", "-chP", "--ignore-failed-read", *paths]
    with subprocess.Popen(pack, stdout=subprocess.PIPE) as packing:
        subprocess.run(["docker", "exec", "-i", lab.container(NAME), "tar", "-xP"], stdin=packing.stdout, check=True)


class Outsider:
    """`refused` tries one open port with the client, and `took_nothing` then asks the cluster."""

    def __init__(self, lab):
        self.lab = lab
        lab.add(Node(NAME, in_inventory=False))
        self.equip()


class Spark(Outsider):
    def equip(self):
        _copy(self.lab, JAVA, "/opt/gpufleet/spark/bin", "/opt/gpufleet/spark/jars")

    def refused(self, node, port):
        submit = f"JAVA_HOME={JAVA} /opt/gpufleet/spark/bin/spark-submit --conf spark.master.rest.enabled=false"
        job = "--deploy-mode cluster --class Job /tmp/job.jar"
        said = attempt(self.lab, f"{submit} --master spark://{self.lab.address(node)}:{port} {job}")
        assert re.search("Expected SaslMessage|Unknown challenge message|Unauthenticated", said), said

    def took_nothing(self):
        page = json.loads(self.lab.run("head", "python3", "-c", GET, f"http://{self.lab.address('head')}:8080/json/"))
        assert (len(page["activeapps"]), page["activedrivers"], page["completeddrivers"]) == (1, [], [])


class Pj2(Outsider):
    def equip(self):
        """`cluster.json` holds only addresses and paths."""
        builds = "/opt/gpufleet/pj2-builds"
        _copy(self.lab, JAVA, self.lab.run("head", "readlink", JAVA), builds, "/usr/local/bin/pj2", "/etc/gpufleet/pj2")
        own = f's/^  "address": .*/  "address": "{self.lab.address(NAME)}",/'
        self.lab.run(NAME, "sed", "-i", own, "/etc/gpufleet/pj2/cluster.json")

    def refused(self, node, port):
        raise AssertionError(f"PJ2 has no authentication, but port {port} of {node} is open.")

    def took_nothing(self):
        assert "does not answer" in attempt(self.lab, "pj2 edu.rit.pj2.example.TotientSeq 10")
        assert len(Cluster(self.lab).summary().jobs) == 1


class Htcondor(Outsider):
    def equip(self):
        """With the client's own security off, only the pool can refuse."""
        install = """
            printf '#!/bin/sh\\nexit 101' > /usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d
            apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends condor
            rm /etc/condor/config.d/*; cat > /etc/condor/config.d/client
        """
        settings = f"CONDOR_HOST = {self.lab.address('head')}\n"
        settings += "SEC_CLIENT_AUTHENTICATION_METHODS = IDTOKENS, FS, CLAIMTOBE, ANONYMOUS\n"
        self.lab.run(NAME, "sh", "-ec", install, stdin=settings.encode())
        self.lab.run(NAME, "tee", "/tmp/machine", stdin=MACHINE.encode())

    def _daemons(self):
        """Daemons that share a port are told apart by their addresses."""
        return set(self.lab.run("head", "condor_status", "-any", "-af", "MyAddress").split()) - {"undefined"}

    def refused(self, node, port):
        place = f"<{self.lab.address(node)}:{port}"
        for address in {f"{place}>", *(address for address in self._daemons() if address.startswith(f"{place}?"))}:
            for login in LOGINS:
                said = attempt(self.lab, f'{login} condor_ping -address "{address}" {" ".join(RIGHTS)}')
                assert re.findall(r"^(\w+) failed", said, re.MULTILINE) == RIGHTS, said

    def took_nothing(self):
        (schedd,) = (address for address in self._daemons() if "sock=schedd" in address)
        for login in LOGINS:
            assert "DENIED" in attempt(self.lab, f"{login} condor_status")
            submit = f'{login} condor_submit -addr "{schedd}" executable=/bin/true -queue 1'
            assert "Failed to authenticate" in attempt(self.lab, submit)
        for protocol in ("-tcp", "-udp"):
            self.lab.run(NAME, "sh", "-c", f"condor_advertise {protocol} UPDATE_STARTD_AD /tmp/machine; true")
        assert NAME not in self.lab.run("head", "condor_status", "-any", "-af", "Name")
        assert len(self.lab.run("head", "condor_q", "-allusers", "-af", "ClusterId").split()) == 1


OUTSIDERS = {"spark": Spark, "pj2": Pj2, "htcondor": Htcondor}
