"""Hosts in a fleet: the inventory, else what is there, else the catalogue."""

import pytest
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver import Refusal
from support.fleets import host, versions, versions_of

GPU = "nvidia_driver cuda"
WORKER = "nvidia_driver jdk spark rapids"
EVERYTHING = "nvidia_driver cuda jdk spark rapids"
PARTS = {"nvidia_driver": "driver", "cuda": "cuda", "jdk": "jdk", "spark": "spark", "rapids": "rapids"}
SUM = "sha256:" + "a" * 64
NEWER = {
    "drivers": [{"version": "580.300.01"}, {"version": "650.10.01", "default": True}],
    "cuda": [
        {"version": version, "url": "https://example.org/x.run", "checksum": SUM} for version in ("13.0.9", "13.5.9")
    ],
    "systems": [{"name": "debian 12", "jdks": [21]}],
    "spark": [{"version": "4.0.9", "checksum": SUM}, {"version": "4.2.9", "checksum": SUM, "default": True}],
    "rapids": [
        {
            "version": "27.02.0",
            "default": True,
            "spark": ["4.0.0-9", "4.2.0-9"],
            "scala": ["2.13"],
            "classifiers": {"x86_64": "cuda13"},
            "glibc": "2.28",
            "min_driver": 580,
            "min_capability": 7.5,
        }
    ],
}


def installed(parts):
    return {role: parts[part] for role, part in PARTS.items()}


def refusal(subject, **arguments):
    with pytest.raises(Refusal) as caught:
        versions(subject, **arguments)
    return [problem.code for problem in caught.value.problems], str(caught.value)


@pytest.mark.parametrize("pins", [{}, {"nvidia_driver_version": 580, "cuda_version": 13.0, "spark_version": 4}])
def test_a_newer_catalogue_moves_nothing_and_a_new_node_matches_its_peers(pins):
    today = installed(versions(host(EVERYTHING, "T4", **pins)))
    old = host(EVERYTHING, "T4", has=today, gpufleet_catalogue=NEWER, **pins)
    new = host(EVERYTHING, "T4", gpufleet_catalogue=NEWER, **pins)

    alone = installed(versions(new))
    assert all(alone[role] != today[role] for role in today), "the newer catalogue must differ in every part"
    assert installed(versions(old, new=new)) == today
    assert installed(versions(new, old=old)) == today


def test_a_pin_moves_an_installed_version_either_way():
    for pin in ("535.261.03", "580.95.05"):
        subject = host(GPU, "T4", has={"nvidia_driver": "570.86.10"}, nvidia_driver_version=pin)
        assert versions(subject, peer=host(GPU, "T4", has={"nvidia_driver": "570.86.10"}))["driver"] == pin


def test_what_the_catalogue_does_not_know_is_kept():
    has = {"nvidia_driver": "700.10.01", "cuda": "15.0.1", "jdk": "29", "spark": "5.0.0", "rapids": "29.02.0"}
    parts = versions(host(EVERYTHING, "ffff", has=has))
    assert installed(parts) == has
    assert (parts["cuda_url"], parts["spark_checksum"], parts["kernel_module"]) == (None, None, "open")


def test_an_unknown_gpu_needs_a_driver_version_or_a_catalogue_entry():
    codes, message = refusal(host(GPU, "ffff"))
    assert codes == ["unknown_gpu"]
    assert "10de:ffff" in message
    assert versions(host(GPU, "ffff", nvidia_driver_version=620))["driver_branch"] == "620"


def test_an_installed_driver_is_never_replaced_to_suit_a_pin():
    codes, message = refusal(host(GPU, "T4", has={"nvidia_driver": "535.261.03"}, cuda_version=13))
    assert codes == ["cuda_driver"]
    assert 'set cuda_version to "12.2.2"' in message


def test_drivers_resolve_per_host():
    fleet = {
        "kepler": host(GPU, "K80", has={"nvidia_driver": "470.82.01"}),
        "hopper": host(GPU, "H100", has={"nvidia_driver": "595.58.03"}),
    }
    chosen = {gpu: versions(host(GPU, gpu), **fleet)["driver"] for gpu in ("K80", "V100", "T4")}
    assert chosen == {"K80": "470.82.01", "V100": "580.178.04", "T4": "595.58.03"}


def test_peers_with_the_same_gpu_count_first():
    many = {f"t{n}": host(GPU, "T4", has={"nvidia_driver": "570.86.10"}) for n in range(3)}
    same = host(GPU, "H100", has={"nvidia_driver": "535.261.03", "cuda": "12.4.1"})
    parts = versions(host(GPU, "H100"), same=same, **many)
    assert (parts["driver"], parts["cuda"]) == ("535.261.03", "12.4.1")


def test_one_host_cannot_have_both_kernel_modules():
    assert refusal(host(GPU, "V100 B200"))[0] == ["kernel_module"]
    assert refusal(host(GPU, "V100", nvidia_driver_kernel_module="open"))[0] == ["kernel_module"]


def test_an_installed_kernel_module_keeps_its_flavour():
    subject = host(GPU, "T4", has={"nvidia_driver": "580.95.05"})
    subject["survey"]["nvidia_driver"]["kernel_module"] = "proprietary"
    assert versions(subject)["kernel_module"] == "proprietary"


def test_an_nvswitch_needs_fabric_manager():
    subject = host(GPU, "H100", nvidia_driver_version="570.86.10")
    subject["survey"]["gpus"]["nvswitches"] = [{"device_id": "22a3"}]
    assert versions(subject)["fabric_manager"] == "570.86.10"


def test_chooses_among_the_drivers_on_offer():
    offered = ["535.309.01", "535.261.03"]
    assert versions(host(GPU, "T4"), offered)["driver"] == "535.309.01"
    assert versions(host(GPU, "T4", nvidia_driver_version=535.261), offered)["driver"] == "535.261.03"
    assert versions(host(GPU, "T4", has={"nvidia_driver": "525.60.13"}), offered)["driver"] == "525.60.13"
    peer = host(GPU, "T4", has={"nvidia_driver": "580.95.05"})
    assert versions(host(GPU, "T4"), offered, peer=peer)["driver"] == "535.309.01"
    codes, message = refusal(host(GPU, "T4", nvidia_driver_version=580), offered=offered)
    assert codes == ["driver_not_offered"]
    assert "535.261.03, 535.309.01" in message
    assert refusal(host(GPU, "T4"), offered=[])[0] == ["nothing_offered"]


def test_cuda_suits_the_distributions_driver():
    assert versions(host(GPU, "T4", nvidia_driver_source="distro"))["cuda"] == "12.2.2"


def test_cuda_alone_suits_the_driver_that_is_there_or_will_come():
    subject = host("cuda", "T4")
    assert versions(subject)["cuda"] == "13.0.2"
    subject["survey"]["gpus"]["smi"] = {
        "driver_version": "550.90.07",
        "gpus": [{"pci_device_id": "1eb8", "name": "T4"}],
    }
    assert versions(subject)["cuda"] == "12.4.1"


def test_each_debian_gets_a_packaged_jdk_for_the_same_spark():
    fleet = {"a": host("jdk spark", has={"jdk": "17", "spark": "4.0.4"}), "b": host("jdk spark", system="debian 13")}
    parts = versions_of("b", fleet)
    assert (parts["jdk"], parts["jdk_packaged"], parts["spark"]) == ("21", True, "4.0.4")


def test_the_oldest_worker_decides_for_the_master_too():
    fleet = {
        "master": host("jdk spark"),
        "new": host(WORKER, "T4"),
        "old": host(WORKER, "V100", system="centos 7"),
    }
    assert {(parts["spark"], parts["rapids"]) for parts in (versions_of(name, fleet) for name in fleet)} == {
        ("3.5.1", "24.04.1")
    }


def test_a_host_outside_the_cluster_does_not_hold_it_back():
    other = host(GPU, "K80", system="centos 7", cuda_version="nonsense")
    assert versions(host(WORKER, "T4"), other=other)["spark"] == "4.0.4"


def test_one_hosts_pin_binds_the_cluster():
    assert versions(host("spark", spark_version=3.5), peer=host("spark", spark_version="3.5.4"))["spark"] == "3.5.4"


def test_hosts_that_differ_are_a_conflict():
    codes, message = refusal(host("spark", spark_version="3.5.4"), w1=host("spark", spark_version=4))
    assert codes == ["pinned_differently"]
    assert "3.5.4 on subject, 4 on w1" in message
    codes, _ = refusal(host("spark", has={"spark": "3.5.4"}), w1=host("spark", has={"spark": "4.0.4"}))
    assert codes == ["installed_differently"]


def test_an_interrupted_upgrade_goes_on_to_the_version_already_reached():
    done = host("spark", has={"spark": "4.0.1"}, spark_version=4)
    assert versions(host("spark", has={"spark": "3.5.4"}, spark_version=4), done=done)["spark"] == "4.0.1"


def test_a_peers_unreadable_pin_names_the_peer():
    assert "On w1, spark_version" in refusal(host("spark"), w1=host("spark", spark_version="new"))[1]


def test_rapids_alone_takes_the_spark_that_it_finds():
    edge, manager = host("rapids", system="rocky 9.4"), host("rapids", "T4", system="rocky 9.4")
    assert refusal(manager, edge=edge)[0] == ["spark_not_found"]
    edge["survey"]["rapids"]["spark"] = "3.3.2.3.3.7190.0-91"
    standalone = host(WORKER, "T4", has={"spark": "4.0.4", "rapids": "26.08.1"})
    for parts in (versions(manager, edge=edge, other=standalone), versions(edge, manager=manager, other=standalone)):
        assert (parts["rapids"], parts["rapids_shim"]) == ("25.12.0", "spark332cdh")


def test_a_found_sparks_scala_picks_the_jar():
    subject = host("rapids", "T4")
    subject["survey"]["rapids"] |= {"spark": "3.5.4", "scala": "2.13"}
    assert versions(subject)["rapids_artifacts"][0]["artifact_id"] == "rapids-4-spark_2.13"
