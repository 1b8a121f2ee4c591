"""`up`: plan all of it, refuse what cannot work, then act."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ...module_utils._core.report import Change, Problem, Refusal
from . import orders, power
from .aws import Account, not_yet_known
from .boot import Boot
from .cluster import ACTIVE, IMAGE, Instance, filters, tag_list, tagging
from .images import canonical
from .launch import Launcher, changeable_tags
from .network import SecurityGroup, find_subnets, read_cidrs
from .nodes import Node, compare, read_nodes
from .pause import start
from .profile import Profile, read_buckets
from .run import Run


def _has_key_pair(account: Account) -> bool:
    found = account.ec2.describe_key_pairs(Filters=filters({"key-name": [account.resource_name]}))["KeyPairs"]
    for key_pair in found:
        account.claim(f"key pair {account.resource_name}", key_pair)
    return bool(found)


def _drift(node: Node, instances: Sequence[Instance]) -> Iterator[Problem]:
    """What only a new instance can have."""
    image = canonical(node.image)
    other = [
        item.name
        for item in instances
        if item.type not in node.types or item.spot != node.spot or item.tags.get(IMAGE, image) != image
    ]
    if other:
        cause = f"Kept, though {node.name} now asks for another type, image or market: {', '.join(other)}."
        yield Problem("ec2_instance_differs", cause, "Terminate one and run again to have it replaced.")


class Up:
    """Making one reads the settings, `plan` reads the account, and only `act` changes anything."""

    def __init__(self, run: Run) -> None:
        self.run, self.account, settings = run, run.account, run.settings
        self.nodes = read_nodes(settings, run.targets)
        self.cidrs = read_cidrs(settings["ec2_cluster_ssh_cidrs"])
        self.boot = Boot.read(settings)
        buckets = (read_buckets(settings[f"ec2_cluster_s3_{kind}"]) for kind in ("read", "write"))
        self.profile = Profile(self.account, *buckets)
        for cidr in (cidr for cidr in self.cidrs if cidr.endswith("/0")):
            cause = f"ec2_cluster_ssh_cidrs has {cidr}, which opens SSH to everybody."
            run.warnings.append(Problem("ec2_ssh_open", cause, "List only your own networks."))

    def plan(self, present: Sequence[Instance]) -> None:
        run, account = self.run, self.account
        self.difference = compare(self.nodes, present, run.targets)
        kept = self.difference.kept
        self.subnets = find_subnets(
            account, run.settings["ec2_cluster_subnets"], run.settings["ec2_cluster_zone"], present
        )
        self.group = SecurityGroup(account, self.subnets[0].vpc, self.cidrs)
        self.needs_key_pair = not _has_key_pair(account)
        self.profile_changes = self.profile.changes(kept)
        self.retag: list[tuple[Node, list[Instance]]] = []
        for node in self.nodes:
            own = [instance for instance in kept if instance.node == node.name]
            run.warnings += _drift(node, own)
            if stale := [item for item in own if not changeable_tags(node).items() <= item.tags.items()]:
                self.retag.append((node, stale))
        self.asleep = [instance for instance in kept if instance.state not in ACTIVE]
        doomed = [instance.label for instance in self.difference.surplus]
        run.need_consent("ec2_cluster_nodes has no room for these, which would be terminated", doomed)
        self.orders, warnings = orders.prepare(
            account, self.nodes, self.difference, self.subnets, run.targets, run.variables_of
        )
        run.warnings += warnings

    def _groundwork(self) -> list[Change]:
        return [
            *([Change(f"key pair {self.account.resource_name}", None, "present")] if self.needs_key_pair else []),
            *self.group.changes,
            *self.profile_changes,
            *(Change(f"tags of {item.name}", "other", "updated") for _, stale in self.retag for item in stale),
        ]

    def predict(self) -> None:
        self.run.changes += [
            *self._groundwork(),
            *power.transitions(self.difference.surplus, None),
            *power.transitions(self.asleep, "running"),
            *(order.change(order.choices[0]) for order in self.orders),
        ]

    def act(self) -> list[Instance]:
        """Returns the instances, all running."""
        run, account, key = self.run, self.account, self.run.access.public_key()
        if self.needs_key_pair:
            tags = tagging(account.mark, "key-pair")
            account.ec2.import_key_pair(KeyName=account.resource_name, PublicKeyMaterial=key, TagSpecifications=tags)
        group_id = self.group.converge(run.stock)
        if self.profile_changes:
            self.profile.converge(run.stock)
        for node, stale in self.retag:
            retag = partial(
                account.ec2.create_tags, Resources=power.ids_of(stale), Tags=tag_list(changeable_tags(node))
            )
            account.eventually(retag, not_yet_known)
        run.changes += self._groundwork()

        power.terminate(account, power.ids_of(self.difference.surplus))
        run.changes += power.transitions(self.difference.surplus, None)
        power.start(account, self.asleep)
        run.changes += power.transitions(self.asleep, "running")

        launched: list[str] = []
        if self.orders:
            profile = self.profile.name if self.profile.wanted else None
            launcher = Launcher(account, group_id, profile, bool(run.access.bastion), partial(self.boot.script, key))
            for batch in launcher.fill(self.orders, self.subnets):
                launched += batch.ids
                run.changes.append(batch.change)
        running = power.wait(account, [*launched, *power.ids_of(self.difference.kept)], "running")
        self.profile.attach(self.difference.kept)
        return self._without_duplicates(running, set(launched))

    def _without_duplicates(self, instances: Sequence[Instance], launched: set[str]) -> list[Instance]:
        """Instances that an earlier run launched may have shown only now. Then ours, which hold no data, give way."""
        counts = {node.name: node.count for node in self.nodes}
        extra = []
        for instance in sorted(instances, key=lambda instance: instance.id in launched):
            if instance.node in counts:
                counts[instance.node] -= 1
                if counts[instance.node] < 0 and instance.id in launched:
                    extra.append(instance)
        power.terminate(self.account, power.ids_of(extra))
        self.run.changes += power.transitions(extra, None)
        return [instance for instance in instances if instance not in extra and instance.state == "running"]


def up(run: Run) -> None:
    if not run.settings["ec2_cluster_nodes"]:
        present = run.account.instances()
        if not present or any(instance.node for instance in present):
            remedy = "Describe the nodes in group_vars/ beside aws_ec2.yml. `gpufleet down` removes them all."
            raise Refusal(Problem("inventory_nodes", "ec2_cluster_nodes is empty.", remedy))
        start(run)  # All of them joined through tags, so there is nothing to make.
        return
    work = Up(run)
    with run.alone():
        work.plan(run.account.instances())
        if run.dry:
            work.predict()
            return
        running = work.act()
    run.open_up(running, work.boot)
