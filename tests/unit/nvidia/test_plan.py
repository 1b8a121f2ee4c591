"""The driver's planner, on surveys of hosts that the lab cannot be."""

from collections import defaultdict

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context, merged
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._nvidia_driver import plan as nvidia_driver
from standins.driver_repo import contents

KERNEL, NEXT, VERSION = "6.1.0-50-amd64", "6.1.0-60-amd64", "580.95.05"
MODULE = {"version": VERSION, "flavor": "open"}
CHECKSUM = "sha256:" + "a" * 64
CARD = {"device_id": "2330", "driver": None}
DAEMON = {"at_boot": "enabled", "active": True}


def system(name, version, family="debian", arch="x86_64"):
    fields = {"id": name, "version": version, "major": int(version.partition(".")[0]), "family": family}
    return {"os": fields | {"arch": arch, "name": f"{name} {version}", "codename": "code"}}


def offer(packages=None, **fields):
    builds = defaultdict(list)
    for package in packages or contents.nvidia_for_debian():
        builds[package.name].append(package.version)
    disks = {path: {"device": 1, "free_mib": 10**5} for path in ("/usr/lib", "/var/lib/dkms")}
    usual = {"headers": {KERNEL: {f"linux-headers-{KERNEL}": None}}, "disks": disks, "key_enrolled": False}
    usual |= {"packages": builds, "followers": {}, "transitional": {}, "complaints": ""}
    return {"nvidia_driver": {"offer": usual | fields}}


def packages(**versions):
    found = {name.replace("_", "-"): {"version": at, "sound": True} for name, at in versions.items()}
    return {"nvidia_driver": {"packages": found}}


BARE = system("debian", "12") | {
    "gpus": {"smi": None, "problem": {"code": "driver_not_installed"}, "pci_gpus": [CARD], "nvswitches": []}
    | {"kernel": KERNEL, "next_kernel": KERNEL, "kernels_with_module": [], "loaded": None, "installed": None}
    | {"nouveau": False, "secure_boot": False},
    "nvidia_driver": {"version": None, "manager": "apt", "packages": {}, "runfile": False, "kernels": [KERNEL]}
    | {key: [] for key in ("dkms", "headers", "stale_boot_images", "to_configure", "to_remove")}
    | {"modules": {}, "daemons": {}},
}
GPU = {"pci_device_id": "2330", "name": "H100", "processes": [], "compute_mode": "Prohibited"}
SMI = {"gpus": {"smi": {"driver_version": VERSION, "gpus": [GPU]}, "problem": None}}
WORKING = merged(
    SMI,
    {"gpus": {"loaded": MODULE, "installed": MODULE}},
    {"nvidia_driver": {"version": VERSION, "dkms": [VERSION], "headers": [KERNEL]}},
    {"nvidia_driver": {"daemons": {"nvidia-persistenced": DAEMON}}},
)
PACKAGED = merged(WORKING, packages(libcuda1=f"{VERSION}-1", nvidia_kernel_open_dkms=f"{VERSION}-1"))
FROM_RUNFILE = merged(WORKING, {"nvidia_driver": {"runfile": True}})
NEW_KERNEL = {"nvidia_driver": {"kernels": [NEXT], "modules": {NEXT: None}}}


def context(*parts, **given):
    settings = {name: option.get("default") for name, option in layout.options(["nvidia_driver"]).items()}
    settings |= {name if name in settings else f"nvidia_driver_{name}": value for name, value in given.items()}
    return Context("n1", merged(BARE, *parts), settings, frozenset(["nvidia_driver"]))


def plan(*parts, **given):
    return nvidia_driver.plan(context(*parts, **given))


def request(step, *parts, **given):
    return nvidia_driver.request(context(*parts, **given), step)


@pytest.mark.parametrize(
    ("parts", "given", "code", "words"),
    [
        ([system("fedora", "42", None)], {}, "unsupported_os", "fedora 42"),
        ([system("debian", "11")], {}, "unsupported_os", "debian 11"),
        ([system("debian", "12", arch="ppc64le")], {}, "unsupported_os", "ppc64le"),
        ([{"gpus": {"pci_gpus": ()}}], {}, "no_gpu", "gpufleet_image_build"),
        ([offer(), {"nvidia_driver": {"kernels": ("6.0.1", NEXT)}}], {}, "no_headers", f"Reboot into {NEXT}"),
        ([offer(), {"gpus": {"secure_boot": True}}], {}, "secure_boot", "mokutil --import"),
        ([offer(disks={"/boot": {"device": 2, "free_mib": 9}})], {}, "disk_full", "/boot has 9 MiB"),
        ([offer()], {"version": "580.65.06"}, "driver_not_offered", "580.178.04"),
        ([offer()], {"extra_packages": ["libnvidia-fbc1"]}, "package_not_offered", "libnvidia-fbc1"),
        ([offer()], {"extra_packages": ["--purge"]}, "inventory_value", "--purge"),
        ([FROM_RUNFILE], {"version": 570}, "mixed_sources", "from the runfile"),
        ([PACKAGED], {"version": VERSION, "source": "runfile"}, "mixed_sources", "from packages"),
        ([SMI], {"version": 570}, "foreign_driver", VERSION),
        ([], {"source": "runfile", "version": VERSION}, "inventory_runfile_checksum", f"x86_64-{VERSION}.run"),
    ],
)
def test_refusals_name_their_cause(parts, given, code, words):
    with pytest.raises(Refusal) as refused:
        plan(*parts, **given)
    assert refused.value.problems[0].code == code
    assert words in str(refused.value)


@pytest.mark.parametrize("host", [PACKAGED, FROM_RUNFILE, SMI])
@pytest.mark.parametrize("version", [None, 580, "580.95.5"])
def test_a_working_driver_that_suits_is_kept_without_asking_the_package_manager(host, version):
    kept = plan(host, version=version)
    assert (kept.changes, kept.facts["versions"], kept.values["usable"]) == ([], {"driver": VERSION}, True)
    assert request("inspect", host, version=version) is None


def test_an_image_needs_no_gpu_and_an_enrolled_key_satisfies_secure_boot():
    assert plan(offer(), {"gpus": {"pci_gpus": ()}}, gpufleet_image_build=True).values["install"]
    assert plan(offer(key_enrolled=True), {"gpus": {"secure_boot": True}}).values["install"]


def test_an_old_gpu_gets_the_proprietary_module_of_its_last_branch():
    volta = {"gpus": {"pci_gpus": ({"device_id": "1db1", "driver": None},)}}
    install = request("install", offer(), volta)["transaction"]["install"]
    assert install["nvidia-kernel-dkms"] == "580.178.04-1"


def test_a_new_kernel_gets_a_module_and_the_driver_stays():
    asked = request("install", PACKAGED, NEW_KERNEL, offer(headers={NEXT: {f"linux-headers-{NEXT}": None}}))
    assert (asked["kernels"], asked["swaps"]) == ([NEXT], False)
    assert asked["transaction"]["install"] == {f"linux-headers-{NEXT}": None}


def test_a_new_kernel_without_headers_is_a_warning():
    found = plan(PACKAGED, NEW_KERNEL, offer())
    assert ([warning.code for warning in found.warnings], found.changes) == (["next_kernel_no_module"], [])


def test_a_package_that_has_moved_away_is_brought_back():
    stray = packages(libnvidia_encode1="580.178.04-1")
    install = request("install", PACKAGED, stray, offer(), version=VERSION)["transaction"]["install"]
    assert install["libnvidia-encode1"] == f"{VERSION}-1"


def test_a_leftover_of_another_branch_does_not_disturb_a_working_driver():
    assert not plan(PACKAGED, packages(libnvidia_compute_470="470.256.02-1"), version=VERSION).changes


def test_a_runfile_driver_gets_only_fabric_manager_from_the_repository():
    switches = {"gpus": {"nvswitches": [{}]}}
    asked = request("install", FROM_RUNFILE, switches, offer())
    assert asked["transaction"]["install"] == {"nvidia-fabricmanager": f"{VERSION}-1"}
    assert (asked["runfile"], asked["swaps"]) == (None, False)


def test_a_b200_board_gets_fabric_manager_though_its_switches_are_not_on_the_bus():
    board = {"gpus": {"pci_gpus": ({"device_id": "2901", "driver": None},) * 8}}
    assert {"nvidia-fabricmanager", "nvlsm"} <= set(request("install", board, offer())["transaction"]["install"])


def test_a_runfile_of_the_users_sets_the_version():
    found = plan(source="runfile", runfile="files/NVIDIA-Linux-x86_64-550.127.05.run", runfile_checksum=CHECKSUM)
    assert found.facts["versions"] == {"driver": "550.127.05"}
    assert found.values["runfile"]["src"] == "files/NVIDIA-Linux-x86_64-550.127.05.run"


@pytest.mark.parametrize(
    ("host", "folder", "names"),
    [
        (system("centos", "7", "el"), "rhel7/x86_64", {"nvidia", "epel", "os", "updates", "extras"}),
        (system("almalinux", "10.1", "el", "aarch64"), "rhel10/sbsa", {"nvidia", "epel"}),
        (system("amzn", "2023", "amazon"), "amzn2023/x86_64", {"nvidia"}),
    ],
)
def test_each_rpm_system_gets_its_repositories(host, folder, names):
    added = request("inspect", host, repository="https://mirror.example.org/nvidia/")["repositories"]["rpm"]
    assert set(added) == names
    assert added["nvidia"]["baseurl"] == f"https://mirror.example.org/nvidia/{folder}"
    assert not request("inspect", host, add_repositories=False)["repositories"]["rpm"]


@pytest.mark.parametrize(
    ("arrived", "flavor"),
    [("firmware_nvidia_gsp", "open"), ("libcuda1", "open"), ("nvidia_kernel_dkms", "proprietary")],
)
def test_an_interrupted_install_keeps_a_flavour_only_if_it_had_chosen_one(arrived, flavor):
    begun = packages(**{arrived: f"{VERSION}-1"}), {"nvidia_driver": {"version": VERSION}}
    assert plan(*begun, offer()).changes[0].after == f"{VERSION} {flavor}"
