"""Runs the logic of the module `cloudera_yarn_gpu` in this process."""

import threading
from types import SimpleNamespace

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.gpufleet.cluster.plugins.module_utils._cdp_gpu.client import Client
from ansible_collections.gpufleet.cluster.plugins.module_utils._cdp_gpu.converge import Convergence
from ansible_collections.gpufleet.cluster.plugins.modules.cloudera_yarn_gpu import ARGUMENTS

ROOT = "https://cm.example.test:7183"


class Direct(Client):
    """A client that calls the stand-in with no socket between them.

    `fault(number)` may say what goes wrong with that request: it is "lost", "refused" with a 500, or "unanswered".
    """

    def __init__(self, manager, fault=lambda number: None):
        self.username, self.root, self._version = "admin", f"{ROOT}/api", None
        self.manager, self.fault, self.sent, self._lock = manager, fault, 0, threading.Lock()

    def exchange(self, method, url, body, login):
        with self._lock:
            self.sent += 1
            fault = self.fault(self.sent)
        if fault == "refused":
            return 500, b'{"message": "Injected"}'
        if fault != "lost":
            reply = self.manager.handle(method, url.removeprefix(self.root), body) if login else (401, b"")
        if fault:
            raise ConnectionResetError("Injected")
        return reply


def converge(client, hosts, check=False, **options):
    """`client` may be a `Manager`. `hosts` are the module's items. The result has the report's parts as attributes."""
    client = client if isinstance(client, Client) else Direct(client)
    login = {"url": ROOT, "username": "admin", "password": "unused"}
    checked = ArgumentSpecValidator(ARGUMENTS).validate({**login, "hosts": hosts, **options})
    assert not checked.error_messages
    outcome, values = Convergence(client, checked.validated_parameters, check).run()
    report = outcome["gpufleet"]
    codes = {kind: {item["code"] for item in report[kind]} for kind in ("problems", "warnings")}
    return SimpleNamespace(
        **values, **codes, changes=report["changes"], pending=report["pending"], message=outcome.get("msg", "")
    )


def hosts_of(manager, **fields):
    """An item for each GPU host."""
    return [{"name": name, "gpus": host.gpus, **fields} for name, host in manager.hosts.items() if host.gpus]
