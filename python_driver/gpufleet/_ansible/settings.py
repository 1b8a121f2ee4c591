"""Ansible's settings for a run: the user's configuration, with gpufleet's defaults for whatever it leaves unset."""

from __future__ import annotations

import configparser
import os
from pathlib import Path

from ansible.config.manager import ConfigManager, find_ini_config_file

_CORE_DEFAULTS = {
    "DEFAULT_FORKS": ("ANSIBLE_FORKS", "25"),
    "INTERPRETER_PYTHON": ("ANSIBLE_PYTHON_INTERPRETER", "auto_silent"),
    "INVENTORY_ANY_UNPARSED_IS_FAILED": ("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED", "true"),
}
_SSH_ARGS = "-o ControlMaster=auto -o ControlPersist=120s -o ServerAliveInterval=15 -o ServerAliveCountMax=4"
_NOT_INVENTORY = (
    r"^files$,^workspaces$,^pods\.yml,"
    r"\.(jar|patch|diff|tar|tgz|gz|xz|zip|run|pem|crt|sha1|sha256|sha512|html|prom)$"
)
"""Files in an inventory's folder that are not inventories: gpufleet's inputs and outputs."""
_LONGEST_SOCKET_FOLDER = 70
"""A socket's path has at most 104 bytes on some systems, and Ansible and ssh add 28 to the folder's."""


def export(folder: Path) -> bool:
    """Put the settings in the environment. Returns whether the user's configuration names an inventory."""
    config = ConfigManager()
    ini = configparser.RawConfigParser(strict=False)
    ini.read(find_ini_config_file() or [], encoding="utf-8")

    for name, (variable, value) in {**_CORE_DEFAULTS, "DEFAULT_LOCAL_TMP": ("ANSIBLE_LOCAL_TEMP", folder)}.items():
        definition = config.get_configuration_definition(name)
        in_file = any(ini.has_option(entry["section"], entry["key"]) for entry in definition["ini"])
        if not in_file:
            os.environ.setdefault(variable, str(value))

    def default_for_ssh(key: str, variable: str, value: str) -> None:
        if not any(ini.has_option(section, key) for section in ("defaults", "connection", "ssh_connection")):
            os.environ.setdefault(variable, value)

    default_for_ssh("pipelining", "ANSIBLE_PIPELINING", "true")
    default_for_ssh("ssh_args", "ANSIBLE_SSH_ARGS", _SSH_ARGS)
    if len(os.fsencode(folder / "ssh")) <= _LONGEST_SOCKET_FOLDER:
        # Each run has its own SSH control masters, so that closing them cannot disconnect another run.
        default_for_ssh("control_path_dir", "ANSIBLE_SSH_CONTROL_PATH_DIR", str(folder / "ssh"))

    for name, variable, ours in (
        ("COLLECTIONS_PATHS", "ANSIBLE_COLLECTIONS_PATH", folder / "collections"),
        ("DEFAULT_CALLBACK_PLUGIN_PATH", "ANSIBLE_CALLBACK_PLUGINS", Path(__file__).with_name("callback")),
    ):
        os.environ[variable] = os.pathsep.join([str(ours), *config.get_config_value(name)])
    ignored = [*config.get_config_value("INVENTORY_IGNORE_PATTERNS"), _NOT_INVENTORY]
    os.environ["ANSIBLE_INVENTORY_IGNORE_REGEX"] = ",".join(ignored)
    # What Ansible prints goes to a log, although it sees a terminal.
    os.environ.update(ANSIBLE_NOCOLOR="true", ANSIBLE_FORCE_COLOR="false", ANSIBLE_NOCOWS="true")
    # Nobody is there to type a password.
    os.environ.update(ANSIBLE_ASK_PASS="false", ANSIBLE_BECOME_ASK_PASS="false", ANSIBLE_ASK_VAULT_PASS="false")

    return any(os.path.exists(source) or "," in source for source in config.get_config_value("DEFAULT_HOST_LIST"))
