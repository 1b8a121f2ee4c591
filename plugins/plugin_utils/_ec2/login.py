"""Logs in to every instance: records its host key, waits for its first boot, and brings its preparation up to date."""

from __future__ import annotations

import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

from ...module_utils._core.report import Change, Problem, Refusal
from .access import Access
from .aws import Account, ClientError
from .boot import Boot
from .cluster import Instance

AT_ONCE = 25
AT_ONCE_THROUGH_BASTION = 8
"""sshd drops connections when more than ten are logging in."""
SSH_FAILED = 255
DENIED = "Permission denied ("
FIRST_BOOT = timedelta(minutes=15)
"""After this, an instance that refuses the key is not waiting for cloud-init to install it."""
CHANGED = "gpufleet changed: "
# cloud-init holds the package manager's lock, and runs the same script from the user data.
COMMAND = "if command -v cloud-init >/dev/null; then sudo -n cloud-init status --wait >/dev/null; fi; sudo -n sh -s"


class Logins:
    def __init__(self, account: Account, access: Access, boot: Boot) -> None:
        self._account, self._access, self._boot = account, access, boot
        self._key = access.public_key()
        self._instance_connect = account.client("ec2-instance-connect")
        self._errors: dict[str, str] = {}
        self.changes: list[Change] = []

    def visit(self, instances: Sequence[Instance]) -> None:
        known, waiting = self._access.known(), list(instances)
        rounds = self._account.rounds("SSH answers")
        with ThreadPoolExecutor(AT_ONCE_THROUGH_BASTION if self._access.bastion else AT_ONCE) as pool:
            while waiting:
                try:
                    next(rounds)
                except Refusal:
                    raise Refusal(*map(self._unreachable, waiting)) from None
                done = list(pool.map(self._try, waiting))
                waiting = [instance for instance, reached in zip(waiting, done, strict=True) if not reached]
        self.changes += [
            Change(f"host key of {item.name}", None, "recorded") for item in instances if item.id not in known
        ]

    def _try(self, instance: Instance) -> bool:
        done = self._ssh(instance)
        if done.returncode == SSH_FAILED and DENIED in done.stderr and self._introduce(instance):
            done = self._ssh(instance)
        said = self._errors[instance.id] = (done.stderr.strip().splitlines() or ["no answer"])[-1].rstrip(".")
        if "REMOTE HOST IDENTIFICATION HAS CHANGED" in done.stderr:
            forget = shlex.join(["ssh-keygen", "-f", str(self._access.known_hosts), "-R", instance.id])
            cause = f"{instance.name}, or its bastion, shows another host key than before."
            raise Refusal(Problem("ec2_host_key_changed", cause, f"If you know why, run `{forget}`."))
        if "Host key verification failed" in done.stderr:
            cause = f"The host key of the bastion {self._access.bastion} is not known."
            raise Refusal(Problem("ec2_ssh_failed", cause, "Log in to it once with ssh, and run again."))
        if DENIED in done.stderr and datetime.now(timezone.utc) - instance.raw["LaunchTime"] > FIRST_BOOT:
            raise Refusal(self._unreachable(instance))
        if done.returncode not in (0, SSH_FAILED):
            cause = f"Preparing {instance.name} failed: {said}."
            raise Refusal(Problem("ec2_prepare_failed", cause, "Its login needs sudo without a password."))
        changed = [line.removeprefix(CHANGED) for line in done.stdout.splitlines() if line.startswith(CHANGED)]
        self.changes += [Change(f"{what} on {instance.name}", None, "updated") for what in changed]
        return done.returncode == 0

    def _ssh(self, instance: Instance) -> subprocess.CompletedProcess[str]:
        # The one place where an unknown host key is accepted. A changed one never is.
        first = {
            "StrictHostKeyChecking": "accept-new",
            "BatchMode": "yes",
            "ConnectTimeout": "10",
            "ControlPath": "none",
        }
        user = ["-l", instance.user] if instance.user else []
        command = ["ssh", *self._access.arguments(instance, **first), *user, self._access.address(instance), COMMAND]
        script = self._boot.script(self._key, instance.user, instance.scratch_disks if instance.node else None)
        try:
            return subprocess.run(command, input=script, capture_output=True, text=True, timeout=self._account.timeout)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, SSH_FAILED, "", "its first boot did not end")

    def _introduce(self, instance: Instance) -> bool:
        """EC2 Instance Connect lets a second admin's key in for a minute, in which the script makes it stay."""
        if not instance.user:
            return False
        try:
            self._instance_connect.send_ssh_public_key(
                InstanceId=instance.id, InstanceOSUser=instance.user, SSHPublicKey=self._key
            )
        except ClientError:
            return False  # It is one way in of several, and `_unreachable` names the others.
        return True

    def _unreachable(self, instance: Instance) -> Problem:
        said = self._errors[instance.id]
        remedy = "Check that ec2_cluster_ssh_cidrs holds your address or the bastion's. The instances are running."
        if DENIED in said:
            remedy = f"Have an admin who can log in add `{self._key}` to ec2_cluster_admin_keys and run `gpufleet up`."
        cause = f"SSH does not reach {instance.name} at {self._access.address(instance)}: {said}."
        return Problem("ec2_ssh_failed", cause, remedy)
