"""Compares cuda_probe with CuPy and PyTorch on this machine's first GPU: `python3 benchmarks/cuda_probe.py`.

All three make the same copies and take the best of the same number of samples. They take turns for several rounds,
each in a fresh process, and the medians are compared. Exits 1 if a goal is missed.
"""

from __future__ import annotations

import statistics
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "collections"))

from ansible_collections.gpufleet.cluster.plugins.module_utils._core import deadline
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu import libcuda, nvidia_smi, probe

ROUNDS = 5
TIMEOUT = 120
GOAL_SECONDS = 1.0
GOAL_DIFFERENCE = 0.05
KINDS = ("h2d_gb_s", "d2h_gb_s", "d2d_gb_s")

Copy = Callable[[], Any]


def rates(size: int, copies: tuple[Copy, Copy, Copy], event: Callable[[], Any], elapsed_ms: Any) -> dict[str, float]:
    def best(copy: Copy, repeats: int) -> float:
        times = []
        for _ in range(libcuda.SAMPLES):
            start, end = event(), event()
            start.record()
            for _ in range(repeats):
                copy()
            end.record()
            end.synchronize()
            times.append(float(elapsed_ms(start, end)))
        return repeats * size / min(times) / 1e6

    upload, download, move = copies
    return {
        "h2d_gb_s": best(upload, 1),
        "d2h_gb_s": best(download, 1),
        "d2d_gb_s": 2 * best(move, libcuda.DEVICE_COPIES_PER_SAMPLE),
    }


def with_cupy(size: int) -> dict[str, float]:
    cuda = import_module("cupy").cuda
    host, first, second = cuda.alloc_pinned_memory(size), cuda.alloc(size), cuda.alloc(size)
    copies = (
        lambda: first.copy_from_host_async(host.ptr, size),
        lambda: second.copy_to_host_async(host.ptr, size),
        lambda: second.copy_from_device_async(first, size),
    )
    return rates(size, copies, cuda.Event, cuda.get_elapsed_time)


def with_torch(size: int) -> dict[str, float]:
    torch = import_module("torch")
    host = torch.empty(size, dtype=torch.uint8, pin_memory=True)
    first, second = (torch.empty(size, dtype=torch.uint8, device="cuda") for _ in range(2))
    copies = (
        lambda: first.copy_(host, non_blocking=True),
        lambda: host.copy_(second, non_blocking=True),
        lambda: second.copy_(first),
    )
    return rates(size, copies, lambda: torch.cuda.Event(enable_timing=True), torch.cuda.Event.elapsed_time)


def measure(peers: dict[str, Callable[[int], dict[str, float]]]) -> dict[str, list[dict[str, Any]]]:
    smi = nvidia_smi.read(None, TIMEOUT)
    smi["gpus"] = smi["gpus"][:1]
    print("{name}, driver {version}".format(version=smi["driver_version"], **smi["gpus"][0]))
    runs: dict[str, list[dict[str, Any]]] = {name: [] for name in ("cuda_probe", *peers)}
    for _ in range(ROUNDS):
        (probed,), _problems = probe.probe(smi, None, TIMEOUT)
        if probed["status"] != "passed":
            sys.exit(f"cuda_probe {probed['status']}: {probed['reason']}")
        runs["cuda_probe"].append(probed)
        for name, peer in peers.items():
            runs[name].append(deadline.call(partial(peer, probed["copy_mib"] << 20), TIMEOUT))
    return runs


def main() -> int:
    peers = {name: peer for name, peer in (("cupy", with_cupy), ("torch", with_torch)) if find_spec(name)}
    if not peers:
        sys.exit("Install CuPy or PyTorch to compare with.")
    runs = measure(peers)
    medians = {name: {kind: statistics.median(run[kind] for run in runs[name]) for kind in KINDS} for name in runs}
    ratios = {name: {kind: medians["cuda_probe"][kind] / medians[name][kind] for kind in KINDS} for name in runs}
    for name in runs:
        print(f"{name:10}", *(f"{kind} {medians[name][kind]:7.1f} (ratio {ratios[name][kind]:.3f})" for kind in KINDS))
    seconds = [run["seconds"] for run in runs["cuda_probe"]]
    print("cuda_probe seconds:", *seconds)
    worst = max(abs(ratio - 1) for row in ratios.values() for ratio in row.values())
    return int(worst > GOAL_DIFFERENCE or statistics.median(seconds) >= GOAL_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
