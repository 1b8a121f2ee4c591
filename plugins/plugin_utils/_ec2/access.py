"""The files on the controller with which SSH reaches a cluster. The inventory and ssh_config get the same options."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...module_utils._core.report import Problem, Refusal
from .aws import Account
from .cluster import Instance

_HOP = r"([\w.][\w.-]*@)?(\w[\w.-]*|\[[0-9A-Fa-f:]+\])(:[0-9]+)?"


def _quoted(path: Path) -> str:
    return '"{}"'.format(str(path).replace("%", "%%"))


class Access:
    def __init__(self, account: Account, state_dir: str | None, bastion: str | None) -> None:
        home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        self.folder = Path(state_dir or home / "gpufleet/ec2" / account.region / account.cluster).resolve()
        self.key = self.folder / "id_ed25519"
        self.known_hosts = self.folder / "known_hosts"
        self.ssh_config = self.folder / "ssh_config"
        self.bastion = (bastion or "").strip() or None
        if self.bastion and not re.fullmatch(rf"{_HOP}(,{_HOP})*", self.bastion):
            remedy = "Give [USER@]HOST[:PORT], or a name from your ~/.ssh/config."
            raise Refusal(Problem("inventory_bastion", f"The bastion is {self.bastion[:80]!r}.", remedy))

    def address(self, instance: Instance) -> str:
        public = None if self.bastion else instance.raw.get("PublicIpAddress")
        return str(public or instance.raw["PrivateIpAddress"])

    def options(self, instance: Instance) -> dict[str, str]:
        """Host keys are filed under the instance's id, which outlasts its public address and is never reused."""
        options = {
            "HostKeyAlias": instance.id,
            "UserKnownHostsFile": _quoted(self.known_hosts),
            "StrictHostKeyChecking": "yes",
            "CheckHostIP": "no",
            "HashKnownHosts": "no",
            "IdentityFile": _quoted(self.key),
        }
        # An instance that joined through tags may know only a key from the user's agent.
        options |= {"IdentitiesOnly": "yes"} if instance.node else {}
        return options | ({"ProxyJump": self.bastion} if self.bastion else {})

    def arguments(self, instance: Instance, **overrides: str) -> list[str]:
        options = self.options(instance) | overrides
        return [word for name, value in options.items() for word in ("-o", f"{name}={value}")]

    def known(self) -> set[str]:
        lines = self.known_hosts.read_text(encoding="utf-8").splitlines() if self.known_hosts.exists() else []
        return {line.partition(" ")[0] for line in lines}

    def public_key(self) -> str:
        """Makes the key at the first call. The private half never leaves this machine, and is never replaced."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.key.exists():
            _keygen("-q", "-t", "ed25519", "-N", "", "-C", "gpufleet", "-f", str(self.key))
        self.key.chmod(0o600)
        return _keygen("-y", "-P", "", "-f", str(self.key))

    def write_config(self, instances: Sequence[Instance]) -> None:
        lines = ["# Written by `gpufleet up` and `gpufleet start`."]
        for instance in instances:
            user = {"User": instance.user} if instance.user else {}
            options = {"HostName": self.address(instance), **user, **self.options(instance)}
            lines += [f"Host {instance.name}", *(f"  {name} {value}" for name, value in options.items())]
        # `ssh -F` reads no other file, and the bastion or a proxy may be described in these.
        lines += ["Host *", f'  Include "{Path.home() / ".ssh/config"}"', "  Include /etc/ssh/ssh_config", ""]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.folder, delete=False) as draft:
            draft.write("\n".join(lines))
        os.replace(draft.name, self.ssh_config)

    def notes(self, instance: Instance) -> list[str]:
        ssh = ["ssh", "-F", str(self.ssh_config)]
        tunnel = shlex.join([*ssh, "-N", "-D", "1080", instance.name])
        return [
            f"Log in: {shlex.join([*ssh, instance.name])}",
            f"Web pages, through a SOCKS proxy at localhost:1080: {tunnel}",
        ]


def _keygen(*arguments: str) -> str:
    done = subprocess.run(["ssh-keygen", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        cause = f"ssh-keygen cannot use {arguments[-1]}: {' '.join(done.stderr.split())}."
        raise Refusal(Problem("ec2_key_unusable", cause, "The cluster's key must be one without a passphrase."))
    return done.stdout.strip()
