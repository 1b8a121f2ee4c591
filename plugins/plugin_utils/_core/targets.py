"""What an inventory's groups mean, given the targets' files.

A target's `target.yml` has `groups` (group -> roles, in the order that they run) and may have:

- `single`: groups that must hold exactly one host;
- `workers`: the group whose hosts run jobs. A host of its other groups is a head, on which those jobs depend;
- `daemons`: each unit that gpufleet runs -> the groups that ask for it;
- `status`: the `role` that reads the scheduler, and the groups whose first host it is `read_on`. A worker is not
  expected there if one of the variables `removed_by` is absent. `named_by` is the variable that renames a worker;
- `only_with`: role -> variables, of which a host must have one to get it;
- `skip_without`: the same for settings, where versions must still be chosen to suit the role;
- `together`: if one of its hosts differs, all enter its building play;
- `variable`: a variable whose presence selects a target that runs on the controller.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from ...module_utils._core.report import Problem

Targets = Mapping[str, Any]
Groups = Mapping[str, Sequence[str]]

PEERS_PER_GROUP = 3


def used_groups(targets: Targets, groups: Groups) -> list[str]:
    return [name for target in targets.values() for name in target["groups"] if groups.get(name)]


def roles_of(targets: Targets, group_names: Collection[str], variable: Callable[[str], Any]) -> list[str]:
    """The roles that a host in `group_names` gets."""
    roles = []
    for target in targets.values():
        unwanted = [role for role, names in target.get("only_with", {}).items() if not any(map(variable, names))]
        for group in filter(group_names.__contains__, target["groups"]):
            roles += [role for role in target["groups"][group] if role not in unwanted]
    return list(dict.fromkeys(roles))


def roles_to_run(
    target: Mapping[str, Any], group_names: Collection[str], own_roles: Collection[str], settings: Mapping[str, Any]
) -> list[str]:
    """Those of a host's `own_roles` that this target runs."""
    roles = (role for group, roles in target["groups"].items() if group in group_names for role in roles)
    conditions = {**target.get("only_with", {}), **target.get("skip_without", {})}
    unwanted = [role for role, names in conditions.items() if not any(map(settings.get, names))]
    return [role for role in dict.fromkeys(roles) if role in own_roles and role not in unwanted]


def of_host(targets: Targets, group_names: Collection[str]) -> list[str]:
    return [name for name, target in targets.items() if any(group in group_names for group in target["groups"])]


def worker_roles(targets: Targets, group_names: Collection[str], variable: Callable[[str], Any]) -> list[str]:
    """The roles that a host gets for running jobs."""
    return roles_of(targets, {target.get("workers") for target in targets.values()} & set(group_names), variable)


def unwanted_daemons(targets: Targets, group_names: Collection[str]) -> list[str]:
    daemons = (item for target in targets.values() for item in target.get("daemons", {}).items())
    return [unit for unit, groups in daemons if not set(groups) & set(group_names)]


def worker_daemons(target: Mapping[str, Any]) -> list[str]:
    return [unit for unit, groups in target.get("daemons", {}).items() if target["workers"] in groups]


def is_head(targets: Targets, group_names: Collection[str]) -> bool:
    schedulers = (target for target in targets.values() if "workers" in target)
    return any(name in group_names for target in schedulers for name in target["groups"] if name != target["workers"])


def peers_outside(targets: Targets, groups: Groups, running: Collection[str]) -> list[str]:
    """Hosts outside a limited run whose state the running hosts must match: a few from each related group."""
    inside = set(running)
    peers: list[str] = []
    for target in targets.values():
        members = [groups.get(name, ()) for name in target["groups"]]
        if any(inside.intersection(hosts) for hosts in members):
            for hosts in members:
                peers += [host for host in hosts if host not in inside][:PEERS_PER_GROUP]
    return list(dict.fromkeys(peers))


def nothing_matched(targets: Targets, groups: Groups, variables: Mapping[str, Any]) -> Iterator[Problem]:
    if used_groups(targets, groups) or any(target.get("variable") in variables for target in targets.values()):
        return
    if "__gpufleet_no_hosts" in variables:  # An inventory plugin of ours knows the cause.
        yield Problem(**variables["__gpufleet_no_hosts"])
        return
    known = ", ".join(name for target in targets.values() for name in target["groups"])
    yield Problem(
        "inventory_no_hosts",
        "The inventory describes nothing for this playbook to build.",
        f"Pass an inventory with -i, and put its hosts in these groups: {known}.",
    )


def missing_workers(targets: Targets, groups: Groups, hostvars: Mapping[str, Mapping[str, Any]]) -> Iterator[Problem]:
    """Schedulers that could run no job. One that is being removed needs no worker."""
    for name, target in targets.items():
        used = used_groups({name: target}, groups)
        if used and "workers" in target and target["workers"] not in used:
            first = hostvars[groups[used[0]][0]]
            if all(first.get(f"{role}_state") != "absent" for role in (name, target["status"]["role"])):
                cause = f"The group {target['workers']} is missing or empty, so no job could run."
                remedy = f"Put the hosts that run jobs in {target['workers']}. One may also be in {used[0]}."
                yield Problem("inventory_no_workers", cause, remedy)


def shape_problems(targets: Targets, groups: Groups) -> Iterator[Problem]:
    """Targets that are in use, but lack their one head host or have several."""
    for name, target in targets.items():
        if not used_groups({name: target}, groups):
            continue
        for group in target.get("single", ()):
            hosts = groups.get(group, ())
            if len(hosts) != 1:
                found = f"has {len(hosts)} hosts ({', '.join(hosts)})" if hosts else "is missing or empty"
                yield Problem(
                    "inventory_head_count",
                    f"The group {group} {found}.",
                    f"Put exactly one host in {group}. It may also be in the target's other groups.",
                )
