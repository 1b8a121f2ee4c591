"""An empty account for one test, and the cluster's commands run against it in this process."""

import json
import os
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import StringIO
from pathlib import Path

import boto3
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.testing import patch_module_args
from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import Refusal
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import layout
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2 import down, pause, up
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.aws import Account, explained
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.cluster import Instance, tag_list
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._ec2.run import Run

from .front import REGION

COMMANDS = {"up": up.up, "start": pause.start, "stop": pause.stop, "down": down.down}
MASTER = {"name": "master", "instance_type": "m5.large", "groups": ["spark_master"]}
WORKER = {"name": "worker", "instance_type": "g4dn.xlarge", "count": 2, "groups": ["spark_worker", "gpu"]}
CIDR = "192.0.2.7/32"


def nodes(**worker):
    return [MASTER, {**WORKER, **worker}]


def _stock(name, arguments):
    module = import_module(f"ansible_collections.amazon.aws.plugins.modules.{name}")
    with patch_module_args({**arguments, "region": REGION}), redirect_stdout(StringIO()) as out, suppress(SystemExit):
        module.main()
    assert not json.loads(out.getvalue()).get("failed"), out.getvalue()


class Cloud:
    def __init__(self, front, folder, monkeypatch):
        front.reset()
        self.front, self.folder = front, folder
        self.ssh = folder / "ssh"
        self.ssh.mkdir()
        for name in ("allowed", "config", "refused"):
            (self.ssh / name).touch()
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in front.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("GPUFLEET_TEST_SSH", str(self.ssh))
        monkeypatch.setenv("PATH", f"{Path(__file__).parent}{os.pathsep}{os.environ['PATH']}")
        self.session = boto3.Session(region_name=REGION)
        self.ec2 = self.session.client("ec2")

    def run(self, command, cluster="lab", dry=False, pins=None, **changed):
        """`changed` are the role's arguments without their prefix. The result also has `problems` and `codes`."""
        usual = {"nodes": nodes(), "ssh_cidrs": [CIDR], "connect": False, "state_dir": str(self.folder / "state")}
        given = {f"ec2_cluster_{name}": value for name, value in {**usual, "timeout": 60, **changed}.items()}
        checked = ArgumentSpecValidator(layout.options(["ec2_cluster"])).validate(given)
        assert not checked.error_messages
        settings = checked.validated_parameters
        account = Account(cluster, None, None, settings["ec2_cluster_timeout"])
        run = Run(account, settings, layout.targets(["all"]), _stock, lambda groups: (pins or {}).get, dry)
        run.problems = ()
        try:
            with explained():
                COMMANDS[command](run)
        except Refusal as refusal:
            run.problems = refusal.problems
        run.codes = {problem.code for problem in run.problems}
        return run

    def ok(self, command, **options):
        run = self.run(command, **options)
        assert not run.problems, run.problems
        return run

    def inventory(self, variables=None, name="inventory", **options):
        """Write an aws_ec2.yml with its group_vars."""
        folder = self.folder / name
        (folder / "group_vars").mkdir(parents=True, exist_ok=True)
        usual = {"plugin": "gpufleet.cluster.ec2", "cluster": "lab", "state_dir": "../state"}
        (folder / "aws_ec2.yml").write_text(yaml.safe_dump({**usual, **options}))
        (folder / "group_vars/ec2.yml").write_text(yaml.safe_dump(variables or {}))
        return folder / "aws_ec2.yml"

    def instances(self, node=None):
        """All that are not terminated, whoever's they are."""
        found = [Instance(raw) for item in self.ec2.describe_instances()["Reservations"] for raw in item["Instances"]]
        return [item for item in found if item.state != "terminated" and node in (None, item.node)]

    def plant(self, tags, instance_type="t3.micro", **options):
        """An instance that somebody launched by hand."""
        launched = self.ec2.run_instances(
            ImageId=self.front.image("other"),
            InstanceType=instance_type,
            MinCount=1,
            MaxCount=1,
            TagSpecifications=[{"ResourceType": "instance", "Tags": tag_list(tags)}],
            **options,
        )
        return launched["Instances"][0]["InstanceId"]

    def resources(self):
        iam = self.session.client("iam")
        return {
            *(f"{instance.id} {instance.state}" for instance in self.instances()),
            *(item["VolumeId"] for item in self.ec2.describe_volumes()["Volumes"]),
            *(item["GroupId"] for item in self.ec2.describe_security_groups()["SecurityGroups"]),
            *(f"key {item['KeyName']}" for item in self.ec2.describe_key_pairs()["KeyPairs"]),
            *(item["Arn"] for item in iam.list_roles()["Roles"]),
            *(item["Arn"] for item in iam.list_instance_profiles()["InstanceProfiles"]),
        }

    def subnet_in(self, zone):
        return self.front.backend.get_default_subnets()[f"{REGION}{zone}"].id
