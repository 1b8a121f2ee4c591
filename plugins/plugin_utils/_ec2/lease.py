"""One run at a time for each cluster, from whichever machine it starts.

The lease is a key pair that no instance uses. EC2 creates a name only once and deletes by id, which makes taking
and breaking the lease atomic. It costs nothing, and needs no service or permission that `up` does not need anyway.
"""

from __future__ import annotations

import getpass
import os
import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from botocore.exceptions import BotoCoreError

from ...module_utils._core.report import Problem, Refusal
from .aws import Account, ClientError, not_yet_known, tolerating
from .cluster import PREFIX, Tags, filters, tag_list, tagging, tags_of

LOCK, HOLDER, PROCESS, RUN, EXPIRES = (f"{PREFIX}{name}" for name in ("lock", "holder", "process", "run", "expires"))
LEASE_SECONDS = 240
RENEW_SECONDS = 30
SETTLE_SECONDS = 15.0
"""How long EC2 is given to show what a killed run launched."""
GONE = "InvalidKeyPair.NotFound"


def _process_table() -> str:
    """Names the processes that this one can see. Containers may share a host name, and laptops often do."""
    namespace = Path("/proc/self/ns/pid")
    return f"{uuid.getnode():x}-{namespace.stat().st_ino if namespace.exists() else 0}"


def _abandoned(tags: Tags) -> bool:
    table, _, pid = tags.get(PROCESS, "").rpartition("/")
    if table == _process_table():
        try:
            os.kill(int(pid), 0)
        except ProcessLookupError:
            return True
        except PermissionError:
            pass
    return float(tags.get(EXPIRES, "inf")) < time.time()


class Lease:
    def __init__(self, account: Account) -> None:
        self.account = account
        self.name = f"{account.resource_name}.lock"
        self._id = ""
        self._renewed = 0.0
        self._mine = {
            LOCK: account.cluster,
            HOLDER: f"{getpass.getuser()}@{socket.gethostname()}",
            PROCESS: f"{_process_table()}/{os.getpid()}",
            RUN: uuid.uuid4().hex,
        }

    def take(self) -> None:
        holder, broken = "another run", False
        try:
            for _ in self.account.rounds("the lock is free"):
                if self._create():
                    break
                for found in self.account.ec2.describe_key_pairs(Filters=filters({"key-name": [self.name]}))[
                    "KeyPairs"
                ]:
                    tags = tags_of(found)
                    holder = tags.get(HOLDER, holder)
                    # The answer to our own call may have been lost, so that its repeat met our own lease.
                    mine = tags.get(RUN) == self._mine[RUN]
                    if mine or (tags.get(LOCK) == self.account.cluster and _abandoned(tags)):
                        self._delete(found["KeyPairId"])
                        broken = broken or not mine
        except Refusal as refusal:
            cause = f"{holder} holds the lock on the cluster {self.account.cluster} (the key pair {self.name})."
            raise Refusal(Problem("ec2_locked", cause, "Run again when that run has ended.")) from refusal
        if broken:
            time.sleep(SETTLE_SECONDS)

    def renew(self) -> None:
        """Raises if the lease ran out and was taken, as after a laptop's sleep."""
        if time.time() - self._renewed < RENEW_SECONDS:
            return
        try:
            self.account.ec2.create_tags(Resources=[self._id], Tags=tag_list(self._expiry()))
        except ClientError as error:
            if not not_yet_known(error):
                raise
            cause = f"This run stalled, and another took over the cluster {self.account.cluster}."
            raise Refusal(Problem("ec2_lock_lost", cause, "Run again.")) from error

    def release(self) -> None:
        # A lease that cannot be deleted runs out, and the error that ended the run matters more.
        with suppress(ClientError, BotoCoreError):
            self._delete(self._id)

    def _expiry(self) -> Tags:
        self._renewed = time.time()
        return {EXPIRES: str(round(self._renewed) + LEASE_SECONDS)}

    def _create(self) -> bool:
        tags = tagging({**self._mine, **self._expiry()}, "key-pair")
        with tolerating("InvalidKeyPair.Duplicate"):
            made = self.account.ec2.create_key_pair(KeyName=self.name, KeyType="ed25519", TagSpecifications=tags)
            self._id = made["KeyPairId"]
        return bool(self._id)

    def _delete(self, key_id: str) -> None:
        with tolerating(GONE):
            self.account.ec2.delete_key_pair(KeyPairId=key_id)


@contextmanager
def held(account: Account) -> Iterator[None]:
    lease = Lease(account)
    lease.take()
    idle, account.heartbeat = account.heartbeat, lease.renew
    try:
        yield
    finally:
        account.heartbeat = idle
        lease.release()
