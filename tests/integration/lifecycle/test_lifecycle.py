"""Each target's life: damage, restarts, strangers, removal and a second install. A target's tests share its lab."""

import time

import pytest
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.files import SAVED_SUFFIX
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from gpufleet.lab import Lab
from integration.lifecycle import damage, leftovers, outsider
from integration.lifecycle.site import Site, changes, validated, versions
from integration.lifecycle.targets import TARGETS
from support.ansible import play
from support.snapshot import differences
from support.tools import REPO

SAMPLE = "driver"
BUILT = ("gpu", "spark", "pj2", "htcondor")  # YARN's files and daemons are its admin's.


@pytest.fixture(scope="module")
def site(request):
    name, target = request.param, TARGETS[request.param]
    with Lab(f"test-lifecycle-{name}", target.nodes(), image=target.image, vars=target.settings) as lab:
        yield Site(name, target, lab)


def on(*names):
    """Run a test on some targets. conftest.py keeps each target's tests together."""
    targets = [pytest.param(name, marks=[pytest.mark.slow] * (name != SAMPLE)) for name in names]
    return pytest.mark.parametrize("site", targets, indirect=True)


def assert_explained(site, node, differing):
    """Only what docs/removal.md lists may differ, and never a managed file or service, even in a listed folder."""
    ours = damage.managed(site, node) | damage.victims(site, node, "stop")
    wrong = {*leftovers.unexplained(site, node, differing), *(ours & set(differing))}
    assert not wrong, f"{node}: {[(name, differing[name]) for name in sorted(wrong)]}"


@pytest.mark.parametrize("way", ["delete", *(pytest.param(way, marks=pytest.mark.slow) for way in [*damage.WAYS][1:])])
@on(SAMPLE, *BUILT)
def test_a_plan_names_all_damage_and_a_run_repairs_it(site, way, record_property):
    """All is spoiled at once. What the plan does not name, since other damage hides it, is spoiled again by itself."""
    left = {node: damage.victims(site, node, way) for node in site.nodes}
    assert all(left.values())
    while any(left.values()):
        record_property("round", left)
        for node, names in left.items():
            damage.spoil(site, node, way, names)
        spoiled = site.states()
        planned = site.plan()
        for node, state in site.states().items():
            assert left[node].isdisjoint(differences(spoiled[node], state))
        site.apply()
        for node, names in left.items():
            # Under a name that is not gpufleet's own, a file without the mark is somebody's, and is kept.
            copies = [name + SAVED_SUFFIX for name in names if "gpufleet" not in name or name.startswith("/opt/")]
            site.lab.run(node, "rm", "-f", *copies * (way == "overwrite"))
        for node, state in site.states().items():
            assert_explained(site, node, differences(site.installed[node], state))
        unnamed = {node: {x for x in left[node] if not damage.is_reported(x, changes(planned, node))} for node in left}
        assert unnamed != left
        left = unnamed
    site.work()


@on(*BUILT, "yarn")
@pytest.mark.parametrize("how", ["together", "in_turn"])
def test_the_cluster_works_after_a_restart_without_a_run(site, how, record_property):
    """The head comes last, so its workers find it missing, or lose it."""
    lab, began = site.lab, time.monotonic()
    for node in site.nodes * (how == "together"):
        lab.stop(node)
    for node in reversed(site.nodes):
        (lab.start if how == "together" else lab.restart)(node)
    site.work()
    record_property("seconds", round(time.monotonic() - began))
    for node in site.nodes:
        for name in damage.victims(site, node, "stop"):
            lab.run(node, "systemctl", "is-active", name.split()[1])
    assert site.plan().changed == 0


@on(*outsider.OUTSIDERS)
def test_no_port_takes_work_from_outside(site, record_property):
    lab, stranger = site.lab, outsider.OUTSIDERS[site.name](site.lab)

    def while_a_job_runs():
        for node in site.nodes:
            tcp, udp = (outsider.listening(lab, node, protocol) for protocol in ("tcp", "udp"))
            reachable = outsider.reachable(lab, node, tcp)
            record_property(node, {"closed": tcp - reachable, "open": reachable, "udp": udp})
            assert 22 in reachable and udp <= reachable  # HTCondor takes a datagram only in a session made over TCP.
            for port in reachable - {22}:
                stranger.refused(node, port)
        stranger.took_nothing()

    site.work(while_a_job_runs)


@on(*BUILT)
def test_a_lost_program_comes_back_in_the_same_version(site):
    for node, paths in site.target.key_files.items():
        site.lab.run(node, "rm", *paths)
    planned = site.plan()
    assert all(changes(planned, node) for node in site.target.key_files)
    site.apply()
    for node, paths in site.target.key_files.items():
        site.lab.run(node, "ls", "-L", *paths)
    site.work()
    after = site.plan()
    assert after.changed == 0 and versions(after) >= versions(site.first)


@on("spark", "htcondor")
def test_a_lost_secret_is_replaced_on_every_node(site):
    before = site.lab.run("head", "cat", site.target.secret)
    site.lab.run("head", "rm", site.target.secret)
    planned = site.plan()
    assert all(changes(planned, node) for node in site.nodes)
    site.apply()
    assert site.lab.run("head", "cat", site.target.secret) != before
    site.work()
    site.installed = site.states()


@on("gpu")
def test_validation_that_is_absent_does_nothing(site):
    assert validated(site.first)
    run = play(site.lab, vars={"gpu_validate_state": "absent"}).ok()
    assert run.changed == 0 and not validated(run)


@on(*TARGETS)
def test_absent_leaves_what_is_documented_and_a_second_install_works(site, record_property):
    lab, target = site.lab, site.target
    for node, paths in target.data.items():
        lab.run(node, "tee", *paths, stdin=b"a user's")
    gone = {f"{role}_state": "absent" for role in target.roles}
    assert site.plan(**gone).changed
    removal = site.apply(**gone)
    assert "nvidia_driver" not in target.roles or not validated(removal)

    stayed = {node: differences(site.bare[node], state) for node, state in site.states().items()}
    for node, names in stayed.items():
        own = target.data.get(node, ())
        assert [lab.run(node, "cat", path) for path in own] == ["a user's"] * len(own)
        assert_explained(site, node, names)
    everything = [name for names in stayed.values() for name in names]
    outdated = [x for x in leftovers.documented(target.roles) if not any(leftovers.names(x, y) for y in everything)]
    assert not outdated, f"docs/removal.md lists {outdated}, but they went."
    assert site.apply(**gone).changed == 0

    again = play(lab, target.playbook).ok()
    assert versions(again) >= versions(site.first)
    site.work()


def test_every_role_can_be_absent_and_is_tested_so():
    roles = {path.name for path in REPO.glob("roles/*")}
    assert [role for role in roles if "absent" not in layout.options([role])[f"{role}_state"]["choices"]] == []
    beside_servers = {"cdp_gpu", "k8s_workspace", "ec2_cluster"}  # Their own folders' tests have the servers.
    assert roles == beside_servers.union(*(target.roles for target in TARGETS.values()))
