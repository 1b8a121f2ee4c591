"""A lab's lifecycle: its network, its nodes and their removal."""

import ipaddress
import json
import logging
import shutil
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

from . import host, images
from .access import Access, plain
from .docker import LABEL, SHARED, LabError, docker, labelled, put, remove, require_engine
from .spec import Node, checked_name

BOOT_SECONDS = 120
FIRST_ADDRESS = 10
SETTINGS = ("image", "vars", "subnet", "authorized_keys")

# systemd needs SYS_ADMIN and permission to mount; nftables needs NET_ADMIN. Nodes get no devices, and /proc/sys
# and /sys stay read-only.
SYSTEMD_OPTIONS = (
    *("--cap-add", "SYS_ADMIN", "--cap-add", "NET_ADMIN", "--cap-add", "AUDIT_WRITE"),
    *("--security-opt", "apparmor=unconfined", "--security-opt", "label=disable", "--cgroupns", "private"),
    *("--tmpfs", "/run", "--tmpfs", "/run/lock", "--shm-size", "1g", "--stop-signal", "SIGRTMIN+3"),
)

log = logging.getLogger(__name__)


class Lab:
    """Containers on a network of their own. As a context manager, a lab comes up and is removed at the end.

    `vars` go into the inventory for all hosts. `authorized_keys` are public keys that may log in besides the lab's.
    """

    def __init__(
        self,
        name: str,
        nodes: Iterable[Node] = (),
        *,
        image: str | None = None,
        vars: Mapping[str, Any] | None = None,
        subnet: str | None = None,
        authorized_keys: Iterable[str] = (),
    ) -> None:
        self.name = checked_name("lab", name)
        self.nodes = list(nodes)
        self.image = image or images.default()
        self.vars = dict(vars or {})
        self.subnet = subnet
        self.authorized_keys = list(authorized_keys)
        self.network = f"gpufleet-{name}"
        self.folder = host.state_folder() / name
        self._label = f"{LABEL}={name}"
        self._record = self.folder / "lab.json"
        self._access = access = Access(self.folder)
        self.inventory, self.ssh_config = access.inventory, access.ssh_config
        self.key, self.known_hosts, self.connections = access.key, access.known_hosts, access.connections

    @classmethod
    def described(cls, name: str, description: Mapping[str, Any]) -> "Lab":
        """The lab for what `spec.read` returned."""
        if unknown := description.keys() - {"nodes", *SETTINGS}:
            raise LabError(f"A lab has nodes, {', '.join(SETTINGS)}, but no {', '.join(sorted(map(str, unknown)))}.")
        return cls(name, **description)

    @classmethod
    def attach(cls, name: str) -> "Lab":
        """The lab that another process brought up."""
        try:
            record = json.loads(cls(name)._record.read_text())
        except FileNotFoundError:
            raise LabError(f"There is no lab named {name}.") from None
        return cls(name, [Node(**node) for node in record.pop("nodes")], **record)

    def __enter__(self) -> "Lab":
        return self.up()

    def __exit__(self, *_: object) -> None:
        self.down()

    def up(self) -> "Lab":
        """Start bare nodes, in place of any lab of this name. A failure leaves nothing behind."""
        self.down()
        try:
            self._access.create()
            self._create_network()
            wanted, self.nodes = self.nodes, []
            self.add(*wanted)
        except BaseException:
            self.down()
            raise
        return self

    def resume(self) -> "Lab":
        """Return the lab of this name, booting any stopped node. If it is gone or incomplete, start afresh."""
        require_engine()
        if not self._record.exists():
            return self.up()
        earlier = Lab.attach(self.name)
        if len(labelled("container", self._label)) < len(earlier.nodes):
            return self.up()
        if earlier.image != self.image:
            raise LabError(f"The lab {self.name} runs {earlier.image}. Remove it first to get {self.image}.")
        for node in earlier.nodes:
            earlier.start(node.name)
        return earlier

    def add(self, *nodes: Node) -> None:
        """Start more nodes, and put them in the inventory."""
        placed = self._place(nodes)
        built = {base: images.node_image(base) for base in {node.image or self.image for node in placed}}
        everyone = [*self.nodes, *placed]
        settings = host.settings(text for node in everyone for text in (node.name, str(node.address)))

        def start(node: Node) -> None:
            base = node.image or self.image
            docker("create", *self._options(node, base, everyone), built[base])
            keys = self._access.admit(node, self.authorized_keys)
            put(self.container(node.name), {**settings, **host.trust(), **keys})
            self.start(node.name)

        log.info("Starting %s.", ", ".join(node.name for node in placed))
        with ThreadPoolExecutor(max_workers=8) as pool:
            list(pool.map(start, placed))
        for node in self.nodes:
            put(self.container(node.name), settings)
        self.nodes = everyone
        self.save()

    def save(self) -> None:
        """Write the inventory, as is needed after a change to `vars` or to the groups in `nodes`."""
        self._access.publish(self.nodes, self.vars)
        record = {key: getattr(self, key) for key in SETTINGS}
        self._record.write_text(json.dumps(plain({**record, "nodes": [asdict(node) for node in self.nodes]})))

    def down(self) -> None:
        """Remove the containers, the network and the state folder. Images and cached downloads stay."""
        require_engine()
        self._access.disconnect()
        remove("container", self._label)
        remove("network", self._label)
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def start(self, node: str) -> None:
        """Boot a stopped node, and wait until it takes logins."""
        docker("start", self.container(node))
        deadline = time.monotonic() + BOOT_SECONDS
        while True:
            try:
                self.run(node, "systemctl", "is-active", "multi-user.target")
                return
            except LabError as error:
                if time.monotonic() > deadline or not self._is_running(node):
                    raise LabError(f"{node} did not boot. {error}\n{self._log_tail(node)}") from None
                time.sleep(0.2)

    def stop(self, node: str) -> None:
        """Shut a node down. It keeps its disk and its address."""
        self._access.disconnect()
        docker("stop", "-t", "30", self.container(node))

    def restart(self, node: str) -> None:
        self.stop(node)
        self.start(node)

    def run(self, node: str, *command: str | Path, stdin: bytes = b"") -> str:
        """Run a command as root, without SSH, and return its output. It must succeed."""
        return docker("exec", "--interactive", self.container(node), *command, stdin=stdin)

    def container(self, node: str) -> str:
        return f"{self.network}-{node}"

    def address(self, node: str) -> str:
        for candidate in self.nodes:
            if candidate.name == node:
                return str(candidate.address)
        raise LabError(f"The lab {self.name} has no node {node}.")

    @property
    def gateway(self) -> str:
        """This machine's address on the lab's network, where a test can serve the nodes."""
        return str(ipaddress.ip_network(str(self.subnet))[1])

    def _is_running(self, node: str) -> bool:
        return self.container(node) in docker("ps", "--filter", f"label={self._label}", "--format={{.Names}}").split()

    def _log_tail(self, node: str) -> str:
        return docker("logs", "--tail", "20", self.container(node))

    def _create_network(self) -> None:
        """Docker keeps addresses over a restart only in a subnet that was named, so let it pick one, then name it."""
        create = ("network", "create", "--label", self._label)
        with host.exclusively("networks"):
            if not self.subnet:
                docker(*create, self.network)
                self.subnet = docker("network", "inspect", "--format={{(index .IPAM.Config 0).Subnet}}", self.network)
                docker("network", "rm", self.network)
            docker(*create, "--subnet", self.subnet, self.network)

    def _place(self, nodes: Iterable[Node]) -> list[Node]:
        """Give an address to each node that has none."""
        everyone = [*self.nodes, *nodes]
        names = [node.name for node in everyone]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise LabError(f"More than one node is named {', '.join(sorted(repeated))}.")
        subnet = ipaddress.ip_network(str(self.subnet))
        candidates = map(str, islice(subnet.hosts(), FIRST_ADDRESS - 1, 1000))
        free = [address for address in candidates if address not in {node.address for node in everyone}]
        if len(free) < sum(not node.address for node in everyone):
            raise LabError(f"The subnet {subnet} is too small: addresses are given from its {FIRST_ADDRESS}th on.")
        return [replace(node, address=node.address or free.pop(0)) for node in everyone[len(self.nodes) :]]

    def _options(self, node: Node, base: str, everyone: Iterable[Node]) -> list[str]:
        caches = {"/var/cache/gpufleet": "downloads", "/var/cache/lab-debs": f"debs-{images.slug(base)}"}
        return [
            *SYSTEMD_OPTIONS,
            *("--name", self.container(node.name), "--hostname", node.name, "--label", self._label, "--tty"),
            *("--network", self.network, "--network-alias", node.name, "--ip", str(node.address)),
            *(f"--add-host={other.name}:{other.address}" for other in everyone if other is not node),
            *(f"--add-host={name}:{address}" for name, address in host.extra_hosts().items()),
            *(f"--mount=src=gpufleet-lab-{name},dst={at},volume-label={SHARED}=true" for at, name in caches.items()),
            *(
                f"--mount=type=bind,src={Path(source).resolve()},dst={at},readonly"
                for at, source in node.mounts.items()
            ),
        ]
