"""Every command that takes an inventory, on 24 and on 100 GPU nodes."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from timing import RERUN_PINGS, Row, ansible, building, gpufleet, in_pings, medians, peak_mib, ping

# isort: split
from gpufleet.lab import Lab, Node
from standins.hadoop import lab as hadoop
from standins.nvidia_smi.libcuda import compiled

SIZES = (24, 100)
CHECK_PINGS = 2


def _grow(lab: Lab, size: int) -> None:
    mounts = {**hadoop.SOURCES, "/usr/lib/libcuda.so.1": compiled()}
    new = [Node(f"n{number}", ["gpu"], mounts=mounts) for number in range(len(lab.nodes), size)]
    lab.add(*new)
    script = "python3 /opt/standin/source/build.py /opt/standin; ln -s /opt/standin/bin/nvidia-smi /usr/local/bin"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda node: lab.run(node.name, "sh", "-ec", script), new))


def _measure(lab: Lab) -> Iterator[Row]:
    size, inventory = len(lab.nodes), lab.inventory
    checks = {"check.yml": ansible(inventory, "playbooks/check.yml"), "gpufleet check": gpufleet(inventory, "check")}
    one, *times = medians(ping(inventory), *checks.values())
    yield Row(f"{size} nodes: one ping", one, "s")
    for (name, command), taken in zip(checks.items(), times, strict=True):
        yield Row(f"{size} nodes: {name}", taken / one, "pings", CHECK_PINGS)
        yield Row(f"{size} nodes: {name}, time", taken, "s")
        yield Row(f"{size} nodes: {name}, controller's memory", peak_mib(command), "MiB")

    yield from in_pings(f"{size} nodes: site.yml", ping(inventory), building(inventory), RERUN_PINGS)[1:]
    others = {f"gpufleet {name}": gpufleet(inventory, name) for name in ("plan", "apply", "upgrade", "status")}
    one, *times = medians(ping(inventory), *others.values(), rounds=1)
    yield from (Row(f"{size} nodes: {name}", taken / one, "pings") for name, taken in zip(others, times, strict=True))


def scale() -> Iterator[Row]:
    found = []
    with Lab("bench-scale", vars={"gpufleet_host_root": hadoop.HOST_ROOT}) as lab:
        for size in SIZES:
            _grow(lab, size)
            found.append(list(_measure(lab)))
            yield from found[-1]
    for small, large in zip(*found, strict=True):
        if small.what.endswith(("time", "memory")):
            what = f"From {SIZES[0]} to {SIZES[1]} nodes: {small.what.partition(': ')[2]}"
            yield Row(what, large.value / small.value, "times", round(SIZES[1] / SIZES[0], 2))
