"""A cluster's life on EC2. It runs on the controller, and most of it imports boto3."""

import sys
from importlib.util import find_spec

from ...module_utils._core.report import Problem, Refusal

SOURCE = "__gpufleet_ec2"
"""The variable in which the inventory plugin leaves what aws_ec2.yml says."""


def require_boto3() -> None:
    if not find_spec("boto3"):
        remedy = "Install gpufleet[aws], or boto3, there."
        raise Refusal(Problem("missing_extra", f"Ansible's Python, {sys.executable}, lacks boto3.", remedy))
