"""`down`: what bears the cluster's tag goes, by id. It does not read `ec2_cluster_nodes`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from ...module_utils._core.report import Change, Problem
from . import power
from .aws import DENIED, Account, ClientError, code_of, tolerating
from .cluster import CLUSTER, LIVE, NODE, Instance, Resource, filters
from .profile import Profile
from .run import Run


def _volumes(account: Account) -> list[Resource]:
    return account.tagged("describe_volumes", "Volumes[]", {"status": ["creating", "available", "in-use", "error"]})


def _delete_volumes(account: Account, ids: Collection[str]) -> None:
    """Most go with their instances, a little later. Those that come free instead are deleted here."""
    for _ in account.rounds("the volumes are released"):
        left = [volume for volume in _volumes(account) if volume["VolumeId"] in ids]
        if all(volume["State"] in ("available", "error") for volume in left):
            break
    for volume in left:
        with tolerating("InvalidVolume.NotFound"):
            account.ec2.delete_volume(VolumeId=volume["VolumeId"])


def _delete_group(account: Account, group_id: str) -> None:
    """Network interfaces outlive their instances by some seconds."""
    with tolerating("InvalidGroup.NotFound"):
        account.eventually(
            partial(account.ec2.delete_security_group, GroupId=group_id),
            lambda error: code_of(error) == "DependencyViolation",
        )


class Down:
    def __init__(self, run: Run) -> None:
        self.run, self.account = run, run.account
        present = self.account.instances((*LIVE, "shutting-down"))
        self.instances = [instance for instance in present if instance.node]
        for instance in (instance for instance in present if not instance.node):
            remedy = f"Terminate it yourself, or give it the tag {NODE} to hand it over."
            self._keep(f"{instance.label}, which joined through tags and was not launched by gpufleet", remedy)
        self.volumes = [volume for volume in _volumes(self.account) if self._goes(volume)]
        self.groups = self._unused(self.account.tagged("describe_security_groups", "SecurityGroups[]"))
        tagged = filters({f"tag:{CLUSTER}": [self.account.cluster]})
        self.key_pairs = list(
            filter(self.account.owns, self.account.ec2.describe_key_pairs(Filters=tagged)["KeyPairs"])
        )
        self.profile = Profile(self.account)
        self.iam = self._iam_parts()

    def _keep(self, what: str, remedy: str) -> None:
        self.run.warnings.append(Problem("ec2_left_behind", f"Left as it is: {what}.", remedy))

    def _goes(self, volume: Resource) -> bool:
        users = {item["InstanceId"] for item in volume.get("Attachments", ())} - set(power.ids_of(self.instances))
        if users:
            self._keep(f"volume {volume['VolumeId']}, which {', '.join(sorted(users))} uses", "It is still billed.")
        return not users

    def _unused(self, groups: Sequence[Resource]) -> list[Resource]:
        unused = []
        for group in groups:
            wanted = filters({"instance.group-id": [group["GroupId"]], "instance-state-name": LIVE})
            found = self.account.search("describe_instances", "Reservations[].Instances[]", Filters=wanted)
            if users := {Instance(raw).id for raw in found} - set(power.ids_of(self.instances)):
                self._keep(f"security group {group['GroupId']}, which {', '.join(sorted(users))} uses", "It is free.")
            else:
                unused.append(group)
        return unused

    def _iam_parts(self) -> list[str]:
        try:
            parts = {"instance profile": self.profile.profile, "IAM role": self.profile.role}
        except ClientError as error:
            if code_of(error) not in DENIED:
                raise
            if any(map(self.profile.worn_by, self.instances)):
                self._keep(f"the IAM role {self.profile.name}, which you may not read", "It is free.")
            return []
        return [f"{kind} {self.profile.name}" for kind, found in parts.items() if found and self.account.owns(found)]

    def rest(self) -> list[Change]:
        """What goes after the instances."""
        names = [
            *(f"volume {volume['VolumeId']} ({volume['Size']} GB)" for volume in self.volumes),
            *(f"security group {group['GroupName']}" for group in self.groups),
            *(f"key pair {key_pair['KeyName']}" for key_pair in self.key_pairs),
            *self.iam,
        ]
        return [Change(name, "present", None) for name in names]

    def act(self) -> None:
        account, ids = self.account, power.ids_of(self.instances)
        power.terminate(account, ids)
        self.run.changes += power.transitions(self.instances, None)
        power.wait(account, ids, "terminated")
        _delete_volumes(account, {volume["VolumeId"] for volume in self.volumes})
        for key_pair in self.key_pairs:
            account.ec2.delete_key_pair(KeyPairId=key_pair["KeyPairId"])
        if self.iam:
            self.profile.remove()
        for group in self.groups:
            _delete_group(account, group["GroupId"])
        self.run.changes += self.rest()
        # The private key stays: a cluster of this name in another account may use it.
        self.run.access.ssh_config.unlink(missing_ok=True)


def down(run: Run) -> None:
    with run.alone():
        work = Down(run)
        doomed = [*power.transitions(work.instances, None), *work.rest()]
        run.need_consent("This would destroy", [change.what for change in doomed])
        if not doomed:
            run.notes.append(f"There is nothing to destroy for {run.account.cluster} in {run.account.region}.")
        elif run.dry:
            run.changes += doomed
        else:
            work.act()
