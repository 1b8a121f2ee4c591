import shutil
from pathlib import Path

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu import kernels as _kernels
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu import validation, xids
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu.collect import collect
from ansible_collections.gpufleet.cluster.plugins.module_utils._gpu.readiness import readiness
from support.tools import apt_install

OLD, NEW, DRIVER = "6.1.0-9-amd64", "6.1.0-10-amd64", "580.178.04"
INSTALLED = {"kernel": OLD, "kernels": {OLD: DRIVER}}
SLOWDOWN = "clocks_event_reasons/clocks_event_reason_"


class Commands:
    """The part of AnsibleModule that the collector uses."""

    def get_bin_path(self, name):
        return shutil.which(name, path="/usr/sbin:/sbin:/usr/bin")


@pytest.fixture(scope="module", autouse=True)
def modinfo():
    apt_install("kmod")


def state(arguments):
    return collect(Commands(), arguments["executable"], arguments["host_root"])


def judge(arguments, **wanted):
    request = validation.request({**validation.Request()._asdict(), **wanted})
    return validation.judge(state(arguments), xids.since_boot(arguments["host_root"]), request)


def codes(problems):
    return [problem.code for problem in problems]


def edit(path, text):
    return {"gpus": 2, "edits": [{"gpu": 1, "path": path, "text": text}]}


def xid(number, bus="11"):
    return f"NVRM: Xid (PCI:0000:{bus}:00): {number}, pid=1, name=python, details"


def test_the_collector_reads_the_host(host):
    found = state(host(gpus=2, nvswitches=4, secure_boot=True, flavor="proprietary", **INSTALLED))
    assert [(gpu["address"], gpu["device_id"], gpu["driver"]) for gpu in found["pci_gpus"]] == [
        (gpu["pci_address"], gpu["pci_device_id"], "nvidia") for gpu in found["smi"]["gpus"]
    ]
    assert (len(found["pci_gpus"]), len(found["nvswitches"])) == (2, 4)
    assert found["loaded"] == {"version": DRIVER, "flavor": "proprietary"}
    assert found["loaded"].items() <= found["installed"].items()
    assert (found["secure_boot"], found["nouveau"], found["next_kernel"]) == (True, False, OLD)


def test_a_host_with_nothing_is_no_error_to_the_collector(tmp_path):
    found = collect(Commands(), str(tmp_path / "absent"), str(tmp_path))
    assert (found["pci_gpus"], found["loaded"], found["problem"]["code"]) == ([], None, "driver_not_installed")
    assert readiness(found) == (None, [])


@pytest.mark.parametrize(
    "wanted",
    [
        {"gpu_count": 2, "gpu_model": "H100", "min_memory_mib": 81559, "driver_version": 580},
        {"gpu_count": " 2 ", "gpu_model": "nvidia h100 80gb", "min_memory_mib": "80000 MiB", "driver_version": "R580"},
        {"gpu_count": "", "gpu_model": "H100-80GB", "driver_version": "580.90.7"},
        {"driver_version": 580.90},
    ],
)
def test_a_request_as_people_type_it_passes(host, wanted):
    verdict = judge(host(gpus=2, driver_version="580.90.07"), **wanted)
    assert (verdict.problems, verdict.warnings) == ([], [])
    assert [gpu["status"] for gpu in verdict.gpus] == ["passed", "passed"]


@pytest.mark.parametrize(
    ("wanted", "code"),
    [
        ({"gpu_count": 2}, "gpu_count"),
        ({"gpu_count": 0}, "gpu_count"),
        ({"gpu_model": "H10"}, "gpu_model"),
        ({"min_memory_mib": 81560}, "gpu_memory"),
        ({"driver_version": "570"}, "driver_version"),
        ({"driver_version": "580.17"}, "driver_version"),
        ({"driver_version": "580.178.05"}, "driver_version"),
    ],
)
def test_an_unmet_request_fails(host, wanted, code):
    assert codes(judge(host(), **wanted).problems) == [code]


@pytest.mark.parametrize(
    "wanted",
    [{"gpu_count": value} for value in (-1, 1.5, True, "two", [2])]
    + [{"driver_version": "12.4"}, {"min_memory_mib": "80GB"}, {"gpu_model": "*"}],
)
def test_a_senseless_request_is_refused_by_name(wanted):
    with pytest.raises(Refusal, match=next(iter(wanted))):
        validation.request({**validation.Request()._asdict(), **wanted})


@pytest.mark.parametrize(
    ("path", "text", "code", "usable"),
    [
        ("ecc_errors/volatile/dram_uncorrectable", "2", "ecc_uncorrectable", 1),
        ("ecc_errors/volatile/sram_uncorrectable_parity", "1", "ecc_uncorrectable", 1),
        ("ecc_errors/volatile/double_bit/total", "1", "ecc_uncorrectable", 1),
        ("remapped_rows/remapped_row_failure", "Yes", "row_remap_failed", 1),
        ("fabric/state", "In Progress", "fabric_not_ready", 1),
        ("fabric/status", "Timeout", "fabric_not_ready", 1),
        ("gpu_recovery_action", "Reboot", "recovery_needed", 1),
        ("gpu_reset_status/reset_required", "Yes", "recovery_needed", 1),
        ("temperature/gpu_temp", "GPU is lost", "gpu_off_bus", 1),
        ("uuid", "Unknown Error", "gpu_off_bus", 1),
        (SLOWDOWN + "hw_slowdown", "Active", "hardware_slowdown", 2),
        (SLOWDOWN + "hw_thermal_slowdown", "Active", "hardware_slowdown", 2),
        ("clocks_throttle_reasons/clocks_throttle_reason_hw_power_brake_slowdown", "Active", "hardware_slowdown", 2),
    ],
)
def test_a_fault_fails_its_own_gpu(host, path, text, code, usable):
    arguments = host(**edit(path, text))
    verdict = judge(arguments)
    assert codes(verdict.problems) == [code]
    assert [gpu["status"] for gpu in verdict.gpus] == ["passed", "failed"]
    assert len(readiness(state(arguments)).gpus) == usable


@pytest.mark.parametrize(
    ("settings", "warnings"),
    [
        (edit("ecc_errors/aggregate/dram_uncorrectable", "3"), []),
        (edit("ecc_errors/volatile/dram_correctable", "3"), []),
        (edit(SLOWDOWN + "sw_power_cap", "Active"), []),
        (edit("pci/pci_gpu_link_info/pcie_gen/current_link_gen", "1"), []),
        (edit("pci/pci_gpu_link_info/link_widths/current_link_width", "8x"), ["pcie_width"]),
        (edit("remapped_rows/remapped_row_pending", "Yes"), ["row_remap_pending"]),
        (edit("retired_pages/pending_blacklist", "Yes"), ["row_remap_pending"]),
        ({"mig_instances": 7}, []),
        ({"kernel_log": [xid(13), xid(31), xid(43), xid(45), xid(154), xid(790)]}, []),
        ({"kernel_log": [xid(94), xid(94)]}, ["xid_contained"]),
        ({"pci_gpus": 0}, []),
    ],
)
def test_what_is_no_fault_passes(host, settings, warnings):
    verdict = judge(host(**settings))
    assert (verdict.problems, codes(verdict.warnings)) == ([], warnings)


@pytest.mark.parametrize("line", [xid(48), xid(119), "NVRM: Xid (0000:11:00): 79, GPU has fallen off the bus."])
def test_a_fatal_xid_fails_its_own_gpu(host, line):
    verdict = judge(host(gpus=2, kernel_log=["other", line, line]))
    assert codes(verdict.problems) == ["xid"]
    assert [gpu["status"] for gpu in verdict.gpus] == ["passed", "failed"]


def test_an_xid_explains_a_lost_gpu(host):
    assert codes(judge(host(failure="off_bus", kernel_log=[xid(79)])).problems) == ["gpu_off_bus", "xid"]


def test_an_unreadable_log_is_said_so(host):
    arguments = host()
    Path(arguments["host_root"], "dev/kmsg").unlink()
    assert codes(judge(arguments).warnings) == ["xids_unchecked"]


def test_the_journal_supplies_xids_that_the_buffer_lost(script, tmp_path, monkeypatch):
    Path(script(f"echo '{xid(79, 'fe')}'")).rename(tmp_path / "journalctl")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(xids, "_buffer", lambda root: "")
    assert xids.since_boot("/") == [("0000:fe:00.0", 79)]


def test_a_gpu_on_the_bus_must_be_seen_unless_it_is_kept_for_guests(host):
    arguments = host(gpus=1, pci_gpus=2)
    (missing,) = judge(arguments).problems
    assert (missing.code, "0000:11:00.0" in missing.cause) == ("gpu_missing", True)
    driver = Path(arguments["host_root"], "sys/bus/pci/devices/0000:11:00.0/driver")
    driver.unlink()
    driver.symlink_to("../../drivers/vfio-pci")
    assert judge(arguments).problems == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"nouveau": True, **INSTALLED}, "nouveau"),
        ({"secure_boot": True, **INSTALLED}, "Secure Boot"),
        ({"secure_boot": True, "kernel": OLD}, f"none is built for the running kernel, {OLD}"),
        ({"pci_gpus": 0}, "no NVIDIA GPU"),
        (INSTALLED, "is not loaded."),
    ],
)
def test_an_unloaded_module_is_explained(host, settings, words):
    (problem,) = judge(host(failure="not_loaded", **settings)).problems
    assert (problem.code, words in problem.cause) == ("module_not_loaded", True)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"loaded": "570.86.15", **INSTALLED}, "570.86.15"),
        ({"failure": "mismatch"}, "libraries"),
        ({"failure": "not_loaded", "nouveau": True, **INSTALLED}, "nouveau"),
        ({"failure": "not_loaded", "kernel": OLD, "kernels": {OLD: None, NEW: DRIVER}}, NEW),
    ],
)
def test_a_host_that_waits_for_a_reboot_offers_no_gpu_and_does_not_pass(host, settings, words):
    arguments = host(**settings)
    reboot, gpus = readiness(state(arguments))
    assert (words in reboot.reason, gpus) == (True, [])
    verdict = judge(arguments)
    assert verdict.pending == [reboot]
    assert verdict.problems


@pytest.mark.parametrize(
    "settings",
    [
        INSTALLED,
        {"failure": "not_loaded", "nouveau": True},
        {"failure": "not_loaded", "secure_boot": True, **INSTALLED},
        {"failure": "not_loaded", "pci_gpus": 0, "kernel": OLD, "kernels": {NEW: DRIVER}},
    ],
)
def test_no_reboot_is_pending_where_it_would_not_help(host, settings):
    assert readiness(state(host(**settings))).reboot is None


@pytest.mark.parametrize(
    ("kernels", "expected"),
    [
        ({OLD: DRIVER, NEW: None}, ["next_kernel_no_module"]),
        ({OLD: DRIVER, NEW: DRIVER}, []),
        ({"5.10.0-30-amd64": None, OLD: DRIVER}, []),
        ({OLD: None, NEW: None}, []),
        ({}, []),
    ],
)
def test_the_next_boot_kernel_needs_a_module(host, kernels, expected):
    assert codes(judge(host(kernel=OLD, kernels=kernels)).problems) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, NEW),
        ({"boot/grub/grub.cfg": f"\tlinux\t/boot/vmlinuz-{OLD} ro\n\tlinux /boot/vmlinuz-{NEW} ro\n"}, OLD),
        ({"etc/default/grub": f'GRUB_DEFAULT="Advanced options>Debian, with Linux {OLD}"\n'}, OLD),
        ({"etc/default/grub": "GRUB_DEFAULT=0\n", "etc/default/grub.d/pin.cfg": "GRUB_DEFAULT='1>2'\n"}, None),
        ({"etc/default/grub": "GRUB_DEFAULT=saved\n", "boot/grub2/grubenv": f"saved_entry=abc-{OLD}\n"}, OLD),
        ({"etc/default/grub": "GRUB_DEFAULT=0 # first\n", "boot/grub/grubenv": f"saved_entry={OLD}\n"}, NEW),
        ({"boot/grub/grubenv": f"next_entry=gnulinux-{OLD}-advanced\n"}, OLD),
        ({"boot/vmlinuz-99-rescue-abc": ""}, NEW),
    ],
)
def test_grub_chooses_the_next_boot_kernel(host, files, expected):
    root = host(kernels={OLD: None, NEW: None})["host_root"]
    for name, text in files.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(text)
    assert _kernels.next_boot(root) == expected


@pytest.mark.parametrize(
    ("name", "is_driver"),
    [("nvidia-current-open.ko.xz", True), ("nvidia.ko.zst", True), ("nvidia-uvm.ko", False), ("i2c-nvidia.ko", False)],
)
def test_the_module_is_known_by_each_of_its_names(tmp_path, name, is_driver):
    folder = tmp_path / "lib/modules" / OLD
    (folder / "extra").mkdir(parents=True)
    (folder / "extra" / name).touch()
    (folder / "modules.dep").write_text(f"extra/{name}: kernel/drm.ko\n")
    assert bool(_kernels.module_path(str(tmp_path), OLD)) == is_driver


def test_the_module_reports_every_fault_with_the_gpus_and_probes_none(module, host):
    arguments = host(**edit("remapped_rows/remapped_row_failure", "Yes"))
    outcome = module("nvidia_smi_validate", {**arguments, "gpu_count": 4, "probe": True})
    assert [problem["code"] for problem in outcome["problems"]] == ["gpu_count", "row_remap_failed"]
    assert "expected 4, found 2" in outcome["msg"]
    assert len(outcome["gpus"]) == 2
    assert ["correct" in gpu for gpu in outcome["gpufleet"]["facts"]["gpus"]] == [False, False]


def test_the_module_blames_the_inventory_for_a_bad_value(module, host):
    outcome = module("nvidia_smi_validate", {**host(), "gpu_count": "many"})
    assert [problem["code"] for problem in outcome["problems"]] == ["inventory_value"]
