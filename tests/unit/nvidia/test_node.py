"""The node's side of the driver: reading package managers, guarding transactions and writing locks."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._nvidia_driver import apt_sources, locks, names, runfile
from ansible_collections.gpufleet.cluster.plugins.module_utils._nvidia_driver.dnf import read_forecast
from ansible_collections.gpufleet.cluster.plugins.module_utils._nvidia_driver.manager import Forecast, side_effects

YUM_TABLE = """\
Dependencies Resolved

================================================================================
 Package                     Arch    Version               Repository      Size
================================================================================
Installing:
 nvidia-driver-latest-dkms-cuda-libs
                             x86_64  3:440.33.01-1.el7     gpufleet-nvidia  25 M
     replacing  nvidia-driver-cuda-libs.x86_64 3:418.87.00-1.el7
Installing for dependencies:
 kernel                      x86_64  3.10.0-1160.el7       updates          50 M
Removing for dependencies:
 cuda-runtime-10-1           x86_64  10.1.243-1            @cuda           0.0

Transaction Summary
"""


@pytest.mark.parametrize(
    ("name", "version", "kind"),
    [
        ("libnvidia-compute-580-server", "580.95.05-0ubuntu0.24.04.1", (True, True, True)),
        ("kmod-nvidia-open-dkms", "3:610.57.04-1.el9", (True, True, True)),
        ("nvidia-fabric-manager", "0:570.172.08-1", (True, True, False)),
        ("nvidia-persistenced", "535.171.04-1~deb12u1", (True, False, False)),
        ("nvidia-container-toolkit", "1.17.8-1", (False, False, False)),
        ("linux-modules-nvidia-580-aws", "6.8.0-1040.42", (False, False, False)),
        ("nvidia-support", "20220217+3~deb12u1", (False, False, False)),
        ("libnvjitlink-12-4", "12.4.127-1", (False, False, False)),
    ],
)
def test_packages_are_told_apart(name, version, kind):
    assert (names.of_driver(name, version), names.must_match(name, version), names.is_core(name, version)) == kind


def test_each_kernel_metapackage_has_a_follower():
    images = ("generic-hwe-22.04", "6.12-cloud-amd64", "6.8.0-45-generic", "extra-virtual", "aws")
    present = {f"linux-image-{name}": {"version": "1"} for name in images} | {"linux-headers-aws": {}}
    assert set(names.missing_followers(present)) == {
        "linux-headers-generic-hwe-22.04",
        "linux-headers-6.12-cloud-amd64",
    }


def test_a_transaction_that_does_more_than_was_meant_is_refused():
    problems = side_effects(read_forecast(YUM_TABLE), "440.118.02", {"cuda-runtime-10-1": {"version": "10.1.243-1"}})
    assert [problem.code for problem in problems] == [
        "driver_wrong_version",
        "kernel_side_effect",
        "driver_has_dependents",
    ]
    assert "nvidia-driver-latest-dkms-cuda-libs 3:440.33.01-1.el7" in problems[0].cause


def test_headers_and_the_old_drivers_own_packages_are_no_side_effect():
    arriving = {"kernel-devel": "5.14.0-503.el9", "linux-headers-6.1.0-50-amd64": "1", "nvidia-modprobe": "590.48.01-1"}
    forecast = Forecast(arriving, ["libnvidia-compute-570", "linux-modules-nvidia-570-aws"])
    assert not side_effects(forecast, "580.95.05", {"libnvidia-compute-570": {"version": "570.172.08-1"}})


def test_versionlock_keeps_others_entries_unless_they_free_our_packages():
    theirs = "# mine\nkernel-0:5.14.0-503.el9.*\n"
    text = locks.versionlock(
        theirs + "libnvidia-ml-3:570.1-1.el9.*\n3:libnvidia-ml-570.2-1.el7.*\n", {"libnvidia-ml": "3:580.1-1"}
    )
    assert text == f"{theirs}{locks.BEGIN}\nlibnvidia-ml-3:580.1-1.*\n{locks.END}\n"
    assert locks.versionlock(text, {"libnvidia-ml": "3:580.1-1"}) == text
    assert locks.versionlock(text, {}) == theirs


@pytest.mark.parametrize(
    ("deb822", "text", "widened"),
    [
        (False, "deb [signed-by=/k] http://m/d bookworm main non-free-firmware # note", "non-free-firmware non-free"),
        (True, "Suites: bookworm bookworm-updates\ncomponents: main \nSigned-By: /k", "main non-free\nSigned-By: /k"),
    ],
)
def test_components_are_added_to_the_distributions_entries_only(deb822, text, widened):
    assert apt_sources.with_components(text, deb822, ["bookworm"], ["non-free"]).endswith(widened)
    assert "main non-free\n" not in apt_sources.with_components(text, deb822, ["trixie"], ["non-free"])


@pytest.mark.parametrize(
    ("depends", "branch"),
    [("nvidia-utils-580-server", "580"), ("libnvidia-compute-570-server (= 570.1-1), libc6", None), ("libc6", None)],
)
def test_a_transitional_package_names_its_successor(depends, branch):
    entry = {"Package": "nvidia-utils-570-server", "Version": "570.211.01-1", "Depends": depends}
    assert apt_sources.successor(entry) == branch


@pytest.mark.parametrize(
    ("known", "flag"),
    [
        ("-m DIRECTORY, --kernel-module-build-directory=DIRECTORY", "--kernel-module-build-directory=kernel-open"),
        ("--kernel-module-build-directory=DIRECTORY --kernel-module-type=TYPE", "--kernel-module-type=open"),
    ],
)
def test_the_installer_gets_only_options_that_it_knows(known, flag):
    found = runfile.flags(f"-s, --silent --dkms, --no-dkms --kernel-name=NAME {known}", "6.1.0", "open", None)
    assert found == ["--silent", "--dkms", "--kernel-name=6.1.0", flag]
