"""Surveys of imaginary hosts, and the versions that a run would choose for them."""

from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._resolver.versions import stack

SYSTEMS = {
    "debian 12": ("debian", "2.36"),
    "debian 13": ("debian", "2.41"),
    "ubuntu 24.04": ("debian", "2.39"),
    "centos 7": ("el", "2.17"),
    "rocky 9.4": ("el", "2.34"),
    "amzn 2023": ("amazon", "2.34"),
}
PCI_IDS = {"K80": "102d", "V100": "1db1", "T4": "1eb8", "H100": "2330", "B200": "2901"}


def host(roles, gpu=None, system="debian 12", arch="x86_64", has=None, **settings):
    """A host with `roles` (names with spaces between), on which `has` maps a role to its installed version."""
    name, version = system.split()
    family, glibc = SYSTEMS[system]
    survey = {"os": {"id": name, "version": version, "family": family, "glibc": glibc, "arch": arch}}
    survey |= {role: {"version": (has or {}).get(role)} for role in roles.split()}
    survey["pins"] = {key: value for key, value in settings.items() if key.endswith(("_version", "_source"))}
    if gpu:
        cards = [{"device_id": PCI_IDS.get(model, model), "driver": None} for model in gpu.split()]
        survey["gpus"] = {"smi": None, "pci_gpus": cards, "nvswitches": []}
    return {"roles": frozenset(roles.split()), "survey": survey, "settings": settings}


def versions(subject, offered=None, **peers):
    """What `stack` gives `subject`, among `peers`."""
    return versions_of("subject", {"subject": subject, **peers}, offered)


def versions_of(name, fleet, offered=None):
    surveys = {other: member["survey"] for other, member in fleet.items()}
    return stack(Context(name, surveys[name], fleet[name]["settings"], fleet[name]["roles"], surveys), offered)
