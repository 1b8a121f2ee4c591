"""What `up`, `start`, `stop` and `down` share."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from ...module_utils._core.report import Change, Problem, Refusal
from .._core.planning import Settings
from .._core.targets import Targets
from . import lease
from .access import Access
from .aws import Account, Stock
from .boot import Boot
from .cluster import Instance
from .login import Logins
from .nodes import head_groups
from .suitability import VariablesOf


@dataclass
class Run:
    """One command. It collects its report as it goes, so that a failure still tells what was done."""

    account: Account
    settings: Settings
    targets: Targets
    stock: Stock
    variables_of: VariablesOf
    dry: bool = False
    changes: list[Change] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    """Those that run at the end."""

    def __post_init__(self) -> None:
        self.access = Access(self.account, self.settings["ec2_cluster_state_dir"], self.settings["ec2_cluster_bastion"])

    def alone(self) -> AbstractContextManager[None]:
        return nullcontext() if self.dry else lease.held(self.account)

    def need_consent(self, reason: str, doomed: Sequence[str]) -> None:
        if not doomed or self.settings["ec2_cluster_confirm"] or self.dry:
            return
        cause = f"{reason}: {', '.join(doomed)}."
        remedy = "Nothing was changed. To go ahead, pass --yes to gpufleet, or -e ec2_cluster_confirm=true to Ansible."
        raise Refusal(Problem("not_confirmed", cause, remedy))

    def open_up(self, instances: Sequence[Instance], boot: Boot) -> None:
        """Make running instances ready for `site.yml`, and tell the user how to reach them."""
        self.instances = list(instances)
        if not instances:
            return
        logins = Logins(self.account, self.access, boot)
        self.access.write_config(instances)
        heads = head_groups(self.targets)
        self.notes += self.access.notes(min(instances, key=lambda instance: heads.isdisjoint(instance.groups)))
        if self.settings["ec2_cluster_connect"]:
            logins.visit(instances)
            self.changes += logins.changes
