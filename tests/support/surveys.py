"""Whole surveys of imaginary hosts on which every role has done its work."""

DEBIAN = {"id": "debian", "version": "13", "major": 13, "family": "debian", "codename": "trixie", "name": "Debian 13"}
JAMMY = {"id": "ubuntu", "version": "22.04", "major": 22, "family": "debian", "codename": "jammy", "name": "Jammy"}
ROCKY = {"id": "rocky", "version": "9.4", "major": 9, "family": "el", "codename": None, "name": "Rocky 9"}
KERNEL, DRIVER, SPARK, CONDOR = "6.12.0-1-amd64", "580.95.05", "4.0.1", "23.9.6"
JAVA_HOME = "/usr/lib/jvm/java-21-openjdk-amd64"
PJ2_ARCHIVE = f"sha256:{'1' * 64}"
PJ2_INPUTS = {
    **dict.fromkeys(["pj2_version", "pj2_archive", "pj2_archive_checksum", "file_checksum"]),
    "pj2_patches": [],
}


def address(number):
    return f"10.0.{number // 250}.{number % 250 + 1}"


def gpu(number, index, **fields):
    return {
        "index": index,
        "uuid": f"GPU-{number:04x}{index:04x}-a1c8-5fa0-92ea-8efc513d7869",
        "name": "NVIDIA H100 80GB HBM3",
        "architecture": "Hopper",
        "minor_number": index,
        "pci_address": f"0000:1{index}:00.0",
        "pci_device_id": "2330",
        **dict.fromkeys(["pcie_width", "pcie_max_width"], 16),
        **dict.fromkeys(["memory_total_mib", "memory_free_mib"], 81559),
        **dict.fromkeys(["memory_used_mib", "utilization_percent", "ecc_uncorrectable"], 0),
        **dict.fromkeys(["mig_enabled", "lost", "remap_failed", "remap_pending"], False),
        **dict.fromkeys(["fabric_state", "fabric_status", "recovery_action"]),
        **{key: [] for key in ("mig_devices", "processes", "clock_reasons")},
        "ecc_uncorrectable_lifetime": 0,
        "temperature_c": 55,
        "persistence_mode": True,
        "compute_mode": "Default",
        "virtualization_mode": "Pass-Through",
        **fields,
    }


def _gpus(cards):
    module = {"version": DRIVER, "flavor": "open"} if cards else None
    absent = {"code": "driver_not_installed", "cause": "nvidia-smi is not installed.", "remedy": "Install it."}
    reading = {"driver_version": DRIVER, "max_cuda_version": "13.0", "attached_gpus": len(cards), "gpus": cards}
    on_bus = {"device_id": "2330", "class": "0x0302", "driver": "nvidia"}
    return {
        "smi": reading if cards else None,
        "problem": None if cards else absent,
        "pci_gpus": [{**on_bus, "address": card["pci_address"]} for card in cards],
        "nvswitches": [],
        **dict.fromkeys(["kernel", "next_kernel"], KERNEL),
        "kernels_with_module": [KERNEL] if cards else [],
        **dict.fromkeys(["loaded", "installed"], module),
        **dict.fromkeys(["nouveau", "secure_boot"], False),
    }


def _nvidia_driver():
    package = {"version": f"{DRIVER}-1", "sound": True}
    return {
        "version": DRIVER,
        "manager": "apt",
        "packages": dict.fromkeys(["libcuda1", "nvidia-kernel-open-dkms"], package),
        "runfile": False,
        "dkms": [DRIVER],
        **{key: [KERNEL] for key in ("kernels", "headers")},
        "modules": {},
        "daemons": {"nvidia-persistenced": {"at_boot": "enabled", "active": True}},
        **{key: [] for key in ("stale_boot_images", "to_configure", "to_remove")},
        "boot_id": "1",
    }


def _jdk():
    return {
        "version": "21",
        "damaged": False,
        "home": JAVA_HOME,
        "homes": {JAVA_HOME: "21"},
        "installed": {"21": JAVA_HOME},
        "runtimes": [JAVA_HOME],
        **{key: [] for key in ("archives", "unlisted", "our_packages")},
        **{key: {} for key in ("processes", "automatic_defaults")},
    }


def _spark():
    home = f"/opt/gpufleet/spark-{SPARK}"
    return {
        "version": SPARK,
        "scala": "2.13",
        "home": home,
        **{key: [home] for key in ("homes", "trees")},
        **{key: {} for key in ("limits", "scratch_owners")},
        **{key: [] for key in ("members", "granted")},
        **dict.fromkeys(["has_worker", "drained"], False),
        "pages": {"master": [], "worker": []},
    }


def _rapids():
    return {
        **dict.fromkeys(["version", "xgboost", "spark", "scala", "distribution", "yarn"]),
        **{key: {} for key in ("placed", "workers")},
        **{key: [] for key in ("in_use", "jars")},
        "lacks_openmp": False,
    }


def _htcondor():
    return {
        "version": CONDOR,
        **dict.fromkeys(["damaged", "busy", "drained"], False),
        "members": {},
        "seeded": [],
        "uids": [0],
    }


def _pj2(has_gpus):
    build = {
        "version": "20190611",
        "origin": "https://downloads.example.org/pj2.jar",
        "intact": True,
        "tools": {"jdk": JAVA_HOME, "gpu": {"capability": "9.0", "cuda": "13.0"} if has_gpus else None},
        "home": "/opt/gpufleet/pj2-builds/20190611-1111",
        "release": {"archive": PJ2_ARCHIVE, "patches": []},
        "files": ["pj2.jar"],
    }
    return {
        "version": "20190611",
        "in_use": build,
        "builds": [build],
        "archive": PJ2_ARCHIVE,
        "checksums": {},
        "cluster": None,
        "python": "/usr/bin/python3",
        "cuda": "13.0" if has_gpus else None,
        "cuda_fault": None,
    }


def host(number, roles, gpus=0, system=DEBIAN):
    """The survey of the `number`th host. `gpus` is a count, or a list from `gpu`."""
    cards = [gpu(number, index) for index in range(gpus)] if isinstance(gpus, int) else gpus
    machine = {"arch": "x86_64", "kernel": KERNEL, "hostname": f"n{number}", "glibc": "2.41", "systemd": True}
    machine |= {"cores": 32, "memory_mib": 131072, "unfinished_packages": []}
    account = {"uid": 999, "gid": 999, "home": "/nonexistent", "groups": []}
    of_roles = {
        "nvidia_driver": _nvidia_driver(),
        "jdk": _jdk(),
        "spark": _spark(),
        "rapids": _rapids(),
        "htcondor": _htcondor(),
        "pj2": _pj2(bool(cards)),
        "pj2_launcher": {"installed": True, "chosen_name": None},
    }
    tracker = {"installed": "pj2_tracker" in roles, "version": None, "busy": False, "stuck": False, "ports": []}
    return {
        "os": {**system, **machine, "interfaces": [{"name": "eth0", "address": address(number)}]},
        "gpus": _gpus(cards),
        "accounts": dict.fromkeys(["spark", "pj2", "gpufleet-proof"], account),
        "commands": {name: f"/usr/bin/{name}" for name in ("make", "patch", "gcc", "g++")},
        "firewall": {"nft": "/usr/sbin/nft", "members": {}},
        "folders": {},
        **{role: found for role, found in of_roles.items() if role in roles},
        **({"pj2_tracker": tracker, "pj2_inputs": PJ2_INPUTS} if "pj2" in roles else {}),
        "address": address(number),
        "ssh": ["ssh", address(number)],
        "in_run": True,
        "leaving": [],
        "pins": {},
    }
