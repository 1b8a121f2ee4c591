"""What must hold for every role and target."""

import pytest
import yaml
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from support.tools import REPO

ROLES = sorted(path.parents[1].name for path in REPO.glob("roles/*/tasks/main.yml"))


def own_options(role):
    shared = layout.options([])
    return {name: option for name, option in layout.options([role]).items() if name not in shared}


@pytest.mark.parametrize("role", ROLES)
def test_defaults_and_argument_spec_agree(role):
    path = REPO / "roles" / role / "defaults/main.yml"
    defaults = (yaml.safe_load(path.read_text()) if path.exists() else None) or {}
    assert defaults == {name: option["default"] for name, option in own_options(role).items() if "default" in option}


@pytest.mark.parametrize("role", ROLES)
def test_every_argument_is_typed_described_and_named_after_its_role(role):
    for name, option in own_options(role).items():
        assert name.startswith(f"{role}_")
        assert option["type"] and option["description"]


def test_targets_name_roles_that_exist():
    named = {
        role for target in layout.targets(["all"]).values() for roles in target["groups"].values() for role in roles
    }
    assert named <= set(ROLES)
