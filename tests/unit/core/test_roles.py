"""What must hold for every role and target."""

import re

import pytest
import yaml
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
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


def test_the_lists_that_ansible_needs_written_out_name_every_target_and_collector():
    site, upgrade = ((REPO / "playbooks" / name).read_text() for name in ("site.yml", "common/upgrade.yml"))
    for path in REPO.glob("playbooks/targets/*/*.yml"):
        name = str(path.relative_to(REPO / "playbooks"))
        assert path.stem in ("target", "build_vars") or name in (upgrade if path.stem == "vars" else site)
    shipped = (REPO / "plugins/modules/survey.py").read_text()
    for path in REPO.glob("plugins/module_utils/*/collect.py"):
        assert f"module_utils.{path.parent.name} import collect" in shipped
    for path in REPO.glob("plugins/module_utils/_core/collectors/[a-z]*.py"):
        assert re.search(rf"\b{path.stem}\b", shipped.partition("collectors import")[2].partition("from")[0])


@pytest.mark.parametrize("find", [layout.planner, lambda role: layout.options([role])])
def test_a_role_without_a_planner_or_an_argument_spec_is_an_error(find):
    with pytest.raises(Refusal, match="The role nothing has no"):
        find("nothing")


def test_shared_code_names_no_component():
    named = re.compile("spark|rapids|condor|pj2|yarn|cloudera|cdp_|cuda|jdk|nvidia|k8s", re.IGNORECASE)
    found = {path.name: named.findall(path.read_text()) for path in REPO.glob("plugins/*_utils/_core/**/*.py")}
    assert {name: words for name, words in found.items() if words} == {}
