"""Run `ansible-playbook` as a user would, and read what it did."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .tools import BIN, REPO


@dataclass
class Run:
    rc: int
    output: str = field(repr=False)
    stats: dict = field(default_factory=dict)
    """Host -> `ok`, `changed`, `failures`, `unreachable`, `skipped`, `rescued`, `ignored`."""
    reports: dict = field(default_factory=dict, repr=False)
    """Host -> the `gpufleet` report of each task that had one."""

    @property
    def changed(self):
        return sum(counts["changed"] for counts in self.stats.values())

    @property
    def codes(self):
        """The code of every problem reported."""
        return {item["code"] for reports in self.reports.values() for report in reports for item in report["problems"]}

    def ok(self):
        assert self.rc == 0, self.output
        assert self.stats, f"No host ran a task:\n{self.output}"
        return self


def play(lab, playbook="site.yml", *arguments, timeout=900, **options):
    """Run a playbook on a lab or an inventory. `options` are those of `started`."""
    with started(lab, playbook, *arguments, **options) as (process, outcome):
        return outcome(process.communicate(timeout=timeout)[0])


@contextmanager
def started(lab, playbook, *arguments, vars=None, env=None, core=None):
    """The process, and a function from its output to its `Run`. `core` is the `bin` folder of another Ansible."""
    with tempfile.TemporaryDirectory() as folder:
        extra, record = Path(folder, "vars.json"), Path(folder, "record.json")
        extra.write_text(json.dumps(vars or {}, default=str))
        inventory = getattr(lab, "inventory", lab)
        # Molecule's settings must not reach a run that one of its tests starts.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
        environment |= {
            "PATH": f"{core or BIN}{os.pathsep}{os.environ['PATH']}",
            "ANSIBLE_CONFIG": str(REPO / "ansible.cfg"),
            "ANSIBLE_NOCOLOR": "1",
            "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callback_plugins")),
            "GPUFLEET_TEST_RECORD": str(record),
        }
        process = subprocess.Popen(
            ["ansible-playbook", "-i", inventory, "-e", f"@{extra}", *arguments, playbook],
            cwd=REPO,
            env=environment | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

        def outcome(output):
            return Run(process.returncode, output, **(json.loads(record.read_text()) if record.exists() else {}))

        with process:
            try:
                yield process, outcome
            finally:
                process.kill()


def play_tasks(lab, tasks, *arguments, hosts="all", become=True, **options):
    """Run a list of tasks, without gathering facts."""
    return _play_one(lab, {"hosts": hosts, "become": become, "tasks": tasks}, arguments, options)


def play_role(lab, role, *arguments, hosts="all", become=True, **options):
    """Run one role alone, without gathering facts."""
    return _play_one(lab, {"hosts": hosts, "become": become, "roles": [f"gpufleet.cluster.{role}"]}, arguments, options)


def _play_one(lab, content, arguments, options):
    with tempfile.TemporaryDirectory() as folder:
        playbook = Path(folder, "playbook.yml")
        playbook.write_text(json.dumps([{"gather_facts": False, **content}], default=str))
        return play(lab, playbook, *arguments, **options)
