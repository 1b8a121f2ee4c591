"""One cluster's view of an AWS account: clients, readable errors, and polling."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import boto3
from botocore import exceptions
from botocore.config import Config
from botocore.exceptions import ClientError as ClientError
from botocore.parsers import ResponseParserError

from ...module_utils._core.report import Problem, Refusal
from ...module_utils._core.waiting import attempts
from .cluster import CLUSTER, LIVE, Instance, Resource, Tags, cluster_name, filters, tags_of

T = TypeVar("T")

ATTEMPTS = 8
"""How often botocore tries a call that is throttled or meets a transient error, with back-off."""
LONGEST_PAUSE = 5.0
NO_CAPACITY = frozenset(
    {
        "InsufficientInstanceCapacity",
        "InsufficientFreeAddressesInSubnet",
        "InsufficientVolumeCapacity",
        "SpotMaxPriceTooLow",
        "UnfulfillableCapacity",
        "Unsupported",
    }
)
DENIED = frozenset({"UnauthorizedOperation", "AccessDenied", "AccessDeniedException"})
_EXPIRED = frozenset({"ExpiredToken", "ExpiredTokenException", "RequestExpired"})
_REJECTED = frozenset({"AuthFailure", "InvalidClientTokenId", "SignatureDoesNotMatch", "UnrecognizedClientException"})
_THROTTLED = frozenset({"RequestLimitExceeded", "Throttling", "ThrottlingException"})
_RENEW = "Renew them, as with `aws sso login`."

Stock = Callable[[str, Mapping[str, Any]], None]
"""Runs a module of amazon.aws, given its short name and its arguments. It raises `Refusal` if that fails."""


def code_of(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code", ""))


def _one_line(text: object) -> str:
    return " ".join(str(text).partition("Encoded authorization")[0].split()).rstrip(".")


def _refused(error: ClientError) -> Problem:
    code, call = code_of(error), error.operation_name
    said = _one_line(error.response.get("Error", {}).get("Message", ""))
    if code in _EXPIRED:
        return Problem("aws_expired", "The AWS credentials have expired.", _RENEW)
    if code in _REJECTED:
        return Problem("aws_credentials", f"AWS rejects the credentials ({code}).", "Check the keys and the region.")
    if code in DENIED:
        return Problem("aws_denied", f"AWS denies {call}: {said}.", "docs/ec2.md has the IAM policy to grant.")
    if code in _THROTTLED:
        return Problem("aws_throttled", f"AWS throttled {call} {ATTEMPTS} times in a row.", "Run again later.")
    return Problem("aws_error", f"AWS refused {call} with {code}: {said}.", "Correct this and run again.")


def _unusable(error: exceptions.BotoCoreError) -> Problem:
    if isinstance(error, (exceptions.NoCredentialsError, exceptions.PartialCredentialsError)):
        remedy = "Run `aws configure` or `aws sso login`, or set AWS_PROFILE."
        return Problem("aws_credentials", "No AWS credentials were found.", remedy)
    if isinstance(error, (exceptions.SSOError, exceptions.TokenRetrievalError)):
        return Problem("aws_expired", "The AWS SSO credentials are missing or have expired.", _RENEW)
    if isinstance(error, exceptions.ConnectionError):
        return Problem("aws_unreachable", f"{_one_line(error)}.", "Check the region, the network and HTTPS_PROXY.")
    return Problem("aws_error", f"{_one_line(error)}.", "Check the AWS CLI's configuration, which gpufleet shares.")


@contextmanager
def explained() -> Iterator[None]:
    """Turn botocore's errors into a `Refusal` of one line."""
    try:
        yield
    except ClientError as error:
        raise Refusal(_refused(error)) from error
    except exceptions.BotoCoreError as error:
        raise Refusal(_unusable(error)) from error
    except ResponseParserError as error:
        cause = "The answer to an AWS call is not one of AWS's."
        raise Refusal(Problem("aws_unreachable", cause, "Check HTTPS_PROXY and AWS_ENDPOINT_URL.")) from error


@contextmanager
def tolerating(*codes: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if code_of(error) not in codes:
            raise


def _fail_at_once(response: tuple[Any, Resource] | None, operation: Any, **_: Any) -> None:
    """A lack of capacity comes as HTTP 500, which botocore would retry for a minute in the same zone."""
    if response and response[1].get("Error", {}).get("Code") in NO_CAPACITY:
        raise ClientError(response[1], operation.name)


class Account:
    """boto3 resolves credentials, profiles, proxies and endpoints, so they are the same as in the AWS CLI."""

    def __init__(self, cluster: object, region: str | None, profile: str | None, timeout: float = 600) -> None:
        self.cluster = cluster_name(cluster)
        self.timeout = timeout
        self.heartbeat: Callable[[], None] = lambda: None
        """Called between steps and while waiting."""
        self.session = boto3.Session(profile_name=profile or None)
        # The AWS CLI reads AWS_REGION, and boto3 does not.
        self.region: str = (region or os.environ.get("AWS_REGION") or self.session.region_name or "").strip()
        if not self.region:
            remedy = "Set `region` in aws_ec2.yml, or AWS_REGION, or a region in the AWS profile."
            raise Refusal(Problem("inventory_no_region", "No AWS region is set.", remedy))
        self._clients: dict[str, Any] = {}
        self.ec2 = self.client("ec2")
        for operation in ("RunInstances", "StartInstances"):
            self.ec2.meta.events.register_first(f"needs-retry.ec2.{operation}", _fail_at_once)

    def client(self, service: str) -> Any:
        if service not in self._clients:
            config = Config(retries={"mode": "standard", "total_max_attempts": ATTEMPTS}, connect_timeout=10)
            self._clients[service] = self.session.client(service, region_name=self.region, config=config)
        return self._clients[service]

    @property
    def mark(self) -> Tags:
        return {CLUSTER: self.cluster}

    @property
    def resource_name(self) -> str:
        """The name of the key pair and the security group."""
        return f"gpufleet-{self.cluster}"

    def owns(self, resource: Resource) -> bool:
        return tags_of(resource).get(CLUSTER) == self.cluster

    def claim(self, what: str, resource: Resource) -> None:
        """Refuse a resource that has the expected name but lacks the cluster's tag."""
        if not self.owns(resource):
            cause = f"The {what} exists, but lacks the tag {CLUSTER}={self.cluster}."
            raise Refusal(Problem("ec2_name_taken", cause, "Choose another name for the cluster."))

    def search(self, operation: str, path: str, **arguments: Any) -> list[Resource]:
        """What the JMESPath `path` finds in all pages of an EC2 answer."""
        return list(self.ec2.get_paginator(operation).paginate(**arguments).search(path))

    def tagged(self, operation: str, path: str, more: Mapping[str, Iterable[str]] | None = None) -> list[Resource]:
        wanted = filters({f"tag:{CLUSTER}": [self.cluster], **(more or {})})
        return [found for found in self.search(operation, path, Filters=wanted) if self.owns(found)]

    def instances(self, states: Collection[str] = LIVE) -> list[Instance]:
        """The cluster's instances, the oldest first."""
        found = self.tagged("describe_instances", "Reservations[].Instances[]", {"instance-state-name": states})
        return sorted(map(Instance, found), key=lambda instance: instance.birth)

    def _attempts(self, seconds: float) -> Iterator[None]:
        for _ in attempts(seconds, 0.25, LONGEST_PAUSE):
            self.heartbeat()
            yield

    def rounds(self, what: str) -> Iterator[None]:
        """For a loop that polls until `what`. It pauses between rounds, and raises `Refusal` at the timeout."""
        yield from self._attempts(self.timeout)
        cause = f"Gave up after {self.timeout:g} s of waiting until {what}."
        raise Refusal(Problem("ec2_timeout", cause, "Run again: it goes on from here."))

    def eventually(self, call: Callable[[], T], is_early: Callable[[ClientError], bool], seconds: float = 90) -> T:
        """Retry a call while it fails only because of AWS's eventual consistency."""
        for _ in self._attempts(min(seconds, self.timeout)):
            try:
                return call()
            except ClientError as error:
                if not is_early(error):
                    raise
                last = error
        raise last


def not_yet_known(error: ClientError) -> bool:
    """EC2 can deny for some seconds that a new group, key pair, instance or instance profile exists."""
    code = code_of(error)
    return code.endswith(".NotFound") or (code == "InvalidParameterValue" and "instance profile" in str(error).lower())
