"""One target, installed on its lab, with its nodes' states from before and after."""

from support.ansible import play
from support.snapshot import differences, snapshot


def changes(run, node):
    return {change["what"] for report in run.reports.get(node, []) for change in report["changes"]}


def versions(run):
    facts = ((node, report["facts"]) for node, reports in run.reports.items() for report in reports)
    return {(node, *item) for node, found in facts for item in found.get("versions", {}).items()}


def validated(run):
    return any("gpus" in report["facts"] for reports in run.reports.values() for report in reports)


class Site:
    def __init__(self, name, target, lab):
        self.name, self.target, self.lab = name, target, lab
        self.nodes = [node.name for node in lab.nodes]
        target.prepare(lab)
        self.bare = self.states()
        self.first = self.apply()
        self.installed = self.states()

    def states(self):
        return {node: snapshot(self.lab, node) for node in self.nodes}

    def added(self, node):
        """What the first install brought."""
        return [name for name, (before, _) in differences(self.bare[node], self.installed[node]).items() if not before]

    def apply(self, *arguments, **variables):
        """A run that succeeds and leaves nothing pending. The tests run a job of their own in place of its proof."""
        run = play(self.lab, self.target.playbook, "--skip-tags=prove", *arguments, vars=variables).ok()
        assert not [item for reports in run.reports.values() for report in reports for item in report["pending"]]
        return run

    def plan(self, **variables):
        return self.apply("--check", **variables)

    def work(self, *arguments):
        self.target.job(self.lab, *arguments)
