"""One cluster, and the ways in which people write its inventory."""

import json
from typing import NamedTuple

import yaml

NOWHERE = "http://127.0.0.1:9"
GROUPS = {
    "head": ["spark_master", "pj2_tracker", "htcondor_manager", "htcondor_submit"],
    "node": ["spark_worker", "pj2_launcher", "htcondor_execute", "gpu"],
}
SETTINGS = {
    "gpufleet_reboot": False,
    "gpufleet_restart": False,
    "gpufleet_image_build": False,
    "gpufleet_drain_seconds": 60,
    "gpu_validate_probe": True,
    "gpu_validate_gpu_count": 2,
    "gpu_validate_timeout": 100,
    "jdk_version": 21,
    "spark_version": "4.0.4",
    "spark_worker_cores": 1,
    "spark_master_web_port": 8090,
    "spark_users": ["lab", "nobody"],
    "spark_local_dirs": ["/srv/a", "/srv/b"],
    "rapids_s3": False,
    "rapids_xgboost": False,
    "pj2_launcher_cores": 1,
    "pj2_tracker_web_port": 8070,
    "htcondor_shared_filesystem": False,
    "htcondor_users": ["lab", "student"],
    "htcondor_settings": {"ENABLE_KERNEL_TUNING": "false", "BASE_CGROUP": "", "RUNBENCHMARKS": "false"},
}


class Spelling(NamedTuple):
    form: str = "yml"
    words: tuple[str, str] | None = None
    """False and true. With these, numbers and lists are text too."""
    names: tuple[str, str] = tuple(GROUPS)
    newline: str = "\n"
    encoding: str = "utf-8"

    def _value(self, value):
        if not self.words or isinstance(value, dict):
            return value
        if isinstance(value, bool):
            return self.words[value]
        return ", ".join(value) if isinstance(value, list) else str(value)

    def write(self, folder, lab, groups=GROUPS, **more):
        connection = yaml.safe_load(lab.inventory.read_text())["all"]["vars"]
        variables = connection | {name: self._value(value) for name, value in (SETTINGS | more).items()}
        names = dict(zip(GROUPS, self.names, strict=True))
        addresses = {names[node]: lab.address(node) for node in GROUPS}
        members = {group: names[node] for node in GROUPS for group in groups[node]}
        path = folder / f"hosts.{self.form}"
        text = (_ini if self.form == "ini" else _yaml)(addresses, members, variables)
        path.write_text(text, self.encoding, newline=self.newline)
        return path


def _yaml(addresses, members, variables):
    hosts = {name: {"ansible_host": address} for name, address in addresses.items()}
    children = {group: {"hosts": {name: None}} for group, name in members.items()}
    everything = {"all": {"hosts": hosts, "children": children, "vars": variables}}
    return yaml.safe_dump(everything, allow_unicode=True, sort_keys=False)


def _ini(addresses, members, variables):
    """Ansible reads `3` as a number and `"3"` as text."""

    def word(text):
        return json.dumps(text, ensure_ascii=False)

    lines = [f"{word(name)} ansible_host={address}" for name, address in addresses.items()]
    lines += [f"[{group}]\n{word(name)}" for group, name in members.items()]
    lines += ["[all:vars]", *(f"{name} = {value!r}" for name, value in variables.items())]
    return "\n".join(lines) + "\n"
