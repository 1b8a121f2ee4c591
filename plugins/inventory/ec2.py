"""One EC2 cluster as an inventory."""

from __future__ import annotations

DOCUMENTATION = r"""
name: ec2
short_description: The running instances of one gpufleet cluster on EC2
description:
  - Each instance whose tag C(gpufleet:cluster) holds the cluster's name becomes one host,
    in the groups that its tag C(gpufleet:groups) lists.
  - Hosts get the key, the known_hosts file and the bastion that C(gpufleet up) uses.
  - Credentials, profiles, SSO and proxies work as in the AWS CLI. If the account cannot be read, the run ends.
author: The gpufleet maintainers
requirements: [boto3]
options:
  plugin:
    description: Marks the file as this plugin's.
    required: true
    choices: [gpufleet.cluster.ec2]
  cluster:
    description: The cluster's name, of up to 32 letters, digits, hyphens and underscores.
    type: raw
  region:
    description: By default, that of E(AWS_REGION) or of the AWS profile.
    type: str
  profile:
    description: An AWS profile. By default, that of E(AWS_PROFILE).
    type: str
  bastion:
    description: The SSH jump host, as C([USER@]HOST[:PORT]). With one, instances get no public address.
    type: str
  state_dir:
    description:
      - The folder for the private key, known_hosts and ssh_config. A relative path starts at this file.
      - By default C(~/.local/state/gpufleet/ec2/REGION/CLUSTER).
    type: str
  group:
    description: The group that holds every instance. Its C(group_vars) also describe the cluster to C(gpufleet up).
    type: str
    default: ec2
"""

from pathlib import Path
from typing import Any

from ansible.plugins.inventory import BaseInventoryPlugin

from ..module_utils._core.report import Problem, Refusal, describe
from ..plugin_utils._ec2 import SOURCE, require_boto3
from ..plugin_utils._ec2.cluster import ACTIVE, GROUP_NAME, scratch_folders

OPTIONS = ("plugin", "cluster", "region", "profile", "bastion", "state_dir", "group")


class Unreadable(SystemExit):
    """Ansible would turn any `Exception` into a warning among those of its other parsers, and by default go on."""

    def __init__(self, path: str, problems: tuple[Problem, ...]) -> None:
        super().__init__(f"[ERROR]: {path}: {describe(problems)}")
        self.problems = problems


class InventoryModule(BaseInventoryPlugin):
    NAME = "gpufleet.cluster.ec2"

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        try:
            self._check(self._read_config_data(path))
            require_boto3()
            self._populate(Path(path).parent)
        except Refusal as refusal:
            raise Unreadable(path, refusal.problems) from None

    def _check(self, given: dict[str, Any]) -> None:
        if unknown := [str(name) for name in given if name not in OPTIONS]:
            remedy = f"It takes {', '.join(OPTIONS)}. Variables go in group_vars/ beside it."
            raise Refusal(Problem("inventory_option", f"This file has no option {', '.join(unknown)}.", remedy))
        if not GROUP_NAME.fullmatch(self.get_option("group") or ""):
            cause = f"`group` is {self.get_option('group')!r}."
            raise Refusal(Problem("inventory_option", cause, "Give a name of letters, digits and underscores."))

    def _populate(self, folder: Path) -> None:
        from ..plugin_utils._ec2 import hosts
        from ..plugin_utils._ec2.access import Access
        from ..plugin_utils._ec2.aws import Account, explained

        group, state_dir = self.get_option("group"), self.get_option("state_dir")
        with explained():
            account = Account(self.get_option("cluster"), self.get_option("region"), self.get_option("profile"))
            access = Access(
                account, state_dir and str(folder / Path(state_dir).expanduser()), self.get_option("bastion")
            )
            self._describe_source(
                group,
                gpufleet_cluster=account.cluster,
                ec2_cluster_region=account.region,
                ec2_cluster_profile=self.get_option("profile"),
                ec2_cluster_bastion=access.bastion,
                ec2_cluster_state_dir=str(access.folder),
            )
            instances = account.instances()

        for warning in hosts.warnings(instances):
            self.display.warning(warning)
        active = [instance for instance in instances if instance.state in ACTIVE]
        if not active:
            self.inventory.set_variable("all", "__gpufleet_no_hosts", hosts.why_empty(account, instances)._asdict())
        for instance in active:
            scratch = [self._scratch_group(instance.scratch_disks)] if instance.scratch_disks else []
            for name in (group, *scratch, *hosts.groups(instance)):
                self.inventory.add_host(instance.name, self.inventory.add_group(name))
            for name, value in hosts.variables(instance, access).items():
                self.inventory.set_variable(instance.name, name, value)

    def _describe_source(self, group: str, **settings: str | None) -> None:
        """Tell the role `ec2_cluster` which cluster this is, even while it has no host."""
        source = {"group": group, "settings": settings}
        if self.inventory.groups["all"].vars.get(SOURCE, source) != source:
            cause = "Two EC2 inventories were given, and their hosts would be mixed in one cluster."
            raise Refusal(Problem("inventory_two_clusters", cause, "Give one at a time."))
        self.inventory.set_variable("all", SOURCE, source)
        self.inventory.add_group(group)
        self.inventory.set_variable(group, "gpufleet_cluster", settings["gpufleet_cluster"])
        # Like `all`, it gives way to the variables of any other group.
        self.inventory.set_variable(group, "ansible_group_priority", 0)

    def _scratch_group(self, disks: int) -> str:
        """A group's variable, unlike a host's, gives way to the user's own `spark_local_dirs`."""
        name: str = self.inventory.add_group(f"ec2_scratch_{disks}")
        self.inventory.set_variable(name, "spark_local_dirs", scratch_folders(disks))
        return name
