"""Times a run with nothing to change on a 500-host cluster, against the Cloudera Manager stand-in over TLS.

PYTHONPATH=tests python benchmarks/cloudera_500_hosts.py
"""

import multiprocessing
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

from ansible_collections.gpufleet.cluster.plugins.module_utils._cdp_gpu import client
from standins.cloudera.driving import converge, hosts_of
from standins.cloudera.manager import Manager
from standins.cloudera.server import PASSWORD, USER, certificate, serve

HOSTS = 500
LATENCY = 0.03


def converged(gpu_hosts: int) -> Manager:
    manager = Manager({f"node{number}.example.test": 4 * (number < gpu_hosts) for number in range(HOSTS)})
    manager.all_hosts["rm_enabled"] = "true"
    converge(manager, hosts_of(manager))
    manager.settle()
    converge(manager, hosts_of(manager))
    return manager


def run_server(manager: Manager, pem: Path, pipe: Connection) -> None:
    with serve(manager, pem=pem, latency=LATENCY) as server:
        pipe.send(server.url)
        pipe.recv()
        pipe.send(len(server.seen))


def measure(manager: Manager, pem: Path, at_once: int) -> tuple[float, int]:
    """Seconds and requests. The server has a process of its own, so that it does not hold the client's GIL."""
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(target=run_server, args=(manager, pem, theirs), daemon=True).start()
    url, started = ours.recv(), time.monotonic()
    with patch.object(client, "AT_ONCE", at_once):
        run = converge(client.Client(url, USER, PASSWORD, str(pem)), hosts_of(manager))
    seconds = time.monotonic() - started
    assert not run.problems and not run.changes, run
    ours.send("done")
    return seconds, ours.recv()


def main() -> None:
    print(f"{HOSTS} NodeManagers; the server takes {LATENCY * 1000:.0f} ms over each request.")
    with tempfile.TemporaryDirectory() as folder:
        pem = certificate(Path(folder))
        for gpu_hosts in (20, HOSTS):
            manager = converged(gpu_hosts)
            seconds, requests = measure(manager, pem, client.AT_ONCE)
            serial, _ = measure(manager, pem, 1)
            print(f"{gpu_hosts} GPU hosts: {requests} requests, {seconds:.1f} s, {serial / seconds:.1f}x serial speed")


if __name__ == "__main__":
    main()
