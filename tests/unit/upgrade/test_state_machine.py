"""A host's stages in a rolling upgrade, on synthetic surveys."""

import subprocess
import sys

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Change, Problem, Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.planning import Context, merged
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.store import Record, Store
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._rollout.rollout import HostUpgrade, Rollout
from support import surveys

ROLES = ["nvidia_driver", "jdk"]
OPTIONS = layout.options([*ROLES, "cuda"])
OLD, NEW = surveys.DRIVER, "580.105.08"
NEW_DRIVER, NEW_JDK = {"nvidia_driver_version": NEW}, {"jdk_version": "25"}
# A runfile without a checksum cannot be installed.
NO_WAY_BACK = {**NEW_DRIVER, "gpufleet_upgrade_former": {"nvidia_driver_source": "runfile"}}
BEFORE = {
    "driver": {"version": OLD, "flavor": "open"},
    "jdk": {"version": "21", "home": surveys.JAVA_HOME, "link": "/opt/gpufleet/jdk"},
}
BUSY, BROKEN = Problem("drain_timeout", "Jobs run.", "Wait."), Problem("gpu_lost", "A GPU is lost.", "Replace it.")


def unfinished(touched=True):
    """The survey of a host that an earlier run began to upgrade from driver 570."""
    before = {"driver": {"version": "570.195.03", "flavor": "open"}}
    return {"upgrade": {"journal": {"format": 1, "parts": ["driver"], "before": before, "touched": touched}}}


class Node:
    """Reads its state from the disk for each step, as Ansible's worker processes do."""

    def __init__(self, folder, name, found, settings):
        self.folder, self.name, self.settings = folder, name, settings
        survey = merged(surveys.host(1, ROLES, gpus=1), {"upgrade": {"journal": None, "drained": {}}}, found)
        Store(folder).save(name, Record(survey=survey, roles=ROLES))
        self.step.read()

    @property
    def step(self):
        return HostUpgrade(self.name, Store(self.folder), Rollout(self.folder))

    @property
    def context(self):
        record = self.step.record
        settings = {name: option.get("default") for name, option in OPTIONS.items()} | self.settings | record.overrides
        return Context(self.name, record.survey, settings, frozenset(ROLES))

    @property
    def stage(self):
        return self.step.state.stage

    @property
    def codes(self):
        return [problem["code"] for problem in self.step.record.problems]

    def plan(self, head=False, dry_run=False):
        return self.step.plan(self.context, OPTIONS, head, 0, dry_run)

    def begin(self, **options):
        self.plan(**options)
        self.step.begin(100)
        return self

    def change(self, **options):
        self.begin(**options).step.change()
        return self

    def recover(self, *problems):
        return {key for key, wanted in self.step.recover(self.context, problems).items() if wanted}

    def warnings(self):
        return [warning.code for warning in self.step.report()]


@pytest.fixture
def node(tmp_path):
    return lambda found=None, name="a", **settings: Node(tmp_path, name, found or {}, settings)


def test_the_state_machine_imports_no_ansible():
    script = f"import sys; sys.modules['ansible'] = None; import {HostUpgrade.__module__}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_peers_do_not_count_on_a_host_that_is_being_upgraded(node):
    record = node().step.record
    assert (record.upgrading, record.survey["in_run"]) == (True, False)


def test_a_host_on_its_pins_is_skipped(node):
    host = node(nvidia_driver_version=OLD)
    assert host.plan().values == {"parts": [], "before": BEFORE, "resumed": False, "check_first": False}
    assert (host.stage, host.warnings(), host.codes) == ("skipped", [], [])


def test_an_upgrade_that_passes(node):
    host = node(**NEW_DRIVER, **NEW_JDK, gpufleet_upgrade_batch=5)
    plan, journal = host.plan(), {"format": 1, "parts": ["driver", "jdk"], "before": BEFORE}
    assert plan.values == {"parts": ["driver", "jdk"], "before": BEFORE, "resumed": False, "check_first": True}
    assert (host.stage, host.step.state.batch_size, plan.changes, plan.warnings) == ("waiting", 5, [], [])
    host.step.begin(100)
    assert (host.stage, host.step.state.drain_deadline) == ("out_of_service", 100)
    assert host.step.state.journal == {**journal, "touched": False}
    host.step.change()
    assert (host.stage, host.step.state.journal) == ("out_of_service", {**journal, "touched": True})
    host.step.finish()
    assert (host.stage, host.warnings(), host.codes) == ("upgraded", [], [])


def test_a_dry_run_lists_the_changes_and_queues_nothing(node):
    host = node(unfinished(), **NEW_DRIVER)
    assert host.plan(dry_run=True).changes == [Change("driver", OLD, NEW), Change("unfinished upgrade", "present")]
    assert (host.stage, host.warnings()) == ("skipped", [])


def test_a_missing_part_is_a_warning_and_is_not_installed(node):
    host = node({"jdk": {"version": None}}, **NEW_JDK)
    assert ([warning.code for warning in host.plan().warnings], host.stage) == (["not_installed"], "skipped")


def test_a_part_that_is_to_be_removed_is_ignored(node):
    plan = node(**NEW_JDK, jdk_state="absent").plan()
    assert (plan.values["parts"], plan.warnings) == ([], [])


def test_gpus_that_wait_for_a_reboot_are_not_checked_first(node):
    stale = {"smi": None, "problem": {"code": "driver_mismatch"}, "loaded": {"version": "570.195.03"}}
    values = node({"gpus": stale}).plan().values
    assert (values["parts"], values["check_first"]) == (["driver"], False)


@pytest.mark.parametrize(("found", "stage"), [({}, "skipped"), (unfinished(), "out_of_service")])
@pytest.mark.parametrize(
    ("settings", "code"), [({"gpufleet_upgrade_former": {"typo": 1}}, "inventory_value"), (NO_WAY_BACK, "no_way_back")]
)
def test_a_refused_plan_stops_the_rollout_only_for_an_unfinished_upgrade(node, found, stage, settings, code):
    host = node(found, **settings)
    with pytest.raises(Refusal) as refused:
        host.plan()
    assert ([problem.code for problem in refused.value.problems], host.stage) == ([code], stage)


@pytest.mark.parametrize(("found", "stage"), [({}, "skipped"), (unfinished(), "out_of_service")])
def test_a_failed_preparation_stops_the_rollout_only_for_an_unfinished_upgrade(node, found, stage):
    host = node(found, **NEW_DRIVER)
    host.plan()
    host.step.give_up([BROKEN])
    assert (host.stage, host.codes) == (stage, ["gpu_lost"])


@pytest.mark.parametrize(("problems", "stage"), [([BUSY], "skipped"), ([BROKEN], "failed"), ([BUSY, BROKEN], "failed")])
def test_a_failed_drain_returns_the_host_and_only_a_busy_one_lets_the_rollout_continue(node, problems, stage):
    host = node(**NEW_DRIVER).begin()
    assert (host.recover(*problems), host.step.record.overrides) == ({"returns"}, {})
    host.step.finish()
    assert (host.stage, host.warnings(), host.codes) == (stage, [], [problem.code for problem in problems])


@pytest.mark.parametrize("problem", [BROKEN, BUSY])
def test_a_failure_after_the_change_rolls_back(node, problem):
    host = node(**NEW_DRIVER, **NEW_JDK, gpufleet_upgrade_former={"nvidia_driver_source": "distro"}).change()
    assert (host.recover(problem), host.stage) == ({"drains", "goes_back", "returns"}, "out_of_service")
    assert host.step.record.overrides == {
        "nvidia_driver_version": OLD,
        "nvidia_driver_kernel_module": "open",
        "nvidia_driver_source": "distro",
        "nvidia_driver_runfile": None,
        "nvidia_driver_runfile_checksum": None,
        "jdk_version": "21",
    }
    host.step.finish()
    assert (host.stage, host.warnings(), host.codes) == ("failed", [], [problem.code, "rolled_back"])
    assert f"back on driver {OLD}, jdk 21." in host.step.record.problems[-1]["cause"]


def test_a_failed_rollback_leaves_the_host_drained(node):
    host = node(**NEW_DRIVER).change()
    host.recover(BROKEN)
    host.step.give_up([BUSY])
    assert (host.stage, host.warnings()) == ("out_of_service", [])
    assert host.codes == ["gpu_lost", "drain_timeout", "left_drained"]


def test_a_failed_one_way_upgrade_leaves_the_host_drained(node):
    host = node(**NO_WAY_BACK, gpufleet_upgrade_one_way=True).change()
    assert (host.recover(BROKEN), host.step.record.overrides) == ({"drains"}, {})
    assert (host.stage, host.warnings(), host.codes) == ("out_of_service", [], ["gpu_lost", "left_drained"])


def test_a_one_way_upgrade_that_changed_nothing_returns_the_host(node):
    assert node(**NO_WAY_BACK, gpufleet_upgrade_one_way=True).begin().recover(BUSY) == {"returns"}


def test_an_unfinished_upgrade_is_resumed_although_the_pins_are_met(node):
    host = node(unfinished())
    assert host.stage == "out_of_service"
    values = host.plan().values
    assert (values["parts"], values["resumed"], values["check_first"]) == (["driver"], True, False)
    assert host.stage == "waiting"
    host.change().step.finish()
    assert host.stage == "upgraded"


@pytest.mark.parametrize(("touched", "version", "stage"), [(True, "570.195.03", "failed"), (False, None, "skipped")])
def test_a_resumed_upgrade_rolls_back_to_its_journal_if_the_earlier_run_changed_the_host(node, touched, version, stage):
    host = node(unfinished(touched)).begin()
    host.recover(BUSY)
    host.step.finish()
    assert (host.step.record.overrides.get("nvidia_driver_version"), host.stage) == (version, stage)


def test_a_host_that_is_only_drained_is_returned_but_is_no_canary(node):
    host = node({"upgrade": {"drained": {"spark": True}}})
    assert (host.plan().values["parts"], host.stage) == ([], "waiting")
    host.change().step.finish()
    assert host.stage == "skipped"


def test_a_host_that_was_drained_for_another_reason_is_not_resumed(node):
    host = node({"upgrade": {"drained": {"spark": False}}})
    assert (host.plan().values["resumed"], host.stage) == (False, "skipped")


@pytest.mark.parametrize(
    ("head", "restart", "may_reboot", "warnings"),
    [(True, False, False, ["head_reboot"]), (True, True, True, []), (False, False, True, [])],
)
def test_a_head_reboots_only_with_consent_to_end_jobs(node, head, restart, may_reboot, warnings):
    host = node(**NEW_DRIVER, gpufleet_reboot=True, gpufleet_restart=restart).change(head=head)
    assert (host.context.settings["gpufleet_reboot"], host.warnings(), host.codes) == (may_reboot, warnings, [])


def test_a_head_that_needed_no_reboot_gets_no_warning(node):
    host = node(**NEW_DRIVER).change(head=True)
    host.step.finish()
    assert (host.stage, host.warnings()) == ("upgraded", [])


def test_a_head_that_failed_is_not_said_to_wait_for_a_reboot(node):
    host = node(**NEW_DRIVER).change(head=True)
    host.recover(BROKEN)
    assert (host.warnings(), host.codes) == ([], ["gpu_lost", "left_drained"])


def test_a_busy_canary_is_replaced_and_a_failed_one_is_named_to_those_that_wait(node):
    busy, broken, last = (node(name=name, **NEW_DRIVER) for name in ("busy", "broken", "last"))
    last.plan()
    busy.begin().recover(BUSY)
    busy.step.finish()
    assert broken.step.rollout.may_start(["broken"], as_canary=True)
    broken.change().recover(BROKEN)
    broken.step.finish()
    assert not last.step.rollout.may_start(["last"], as_canary=True)
    (warning,) = last.step.report()
    assert (warning.code, last.codes) == ("not_upgraded", []) and warning.cause.endswith("stopped at broken.")
