"""Sets up or proves users' workspaces on a Kubernetes cluster, from the controller."""

from __future__ import annotations

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

from ansible.plugins.loader import module_loader

from ..module_utils._core.report import Problem, Refusal, result
from ..plugin_utils._core.action import FleetAction
from ..plugin_utils._k8s_workspace.api import Api, default_namespace
from ..plugin_utils._k8s_workspace.converge import converge
from ..plugin_utils._k8s_workspace.proof import prove
from ..plugin_utils._k8s_workspace.users import read_users


class ActionModule(FleetAction):
    ARGUMENTS: ClassVar[dict[str, Any]] = {
        "prove": {"type": "bool", "default": False},
        "only": {"type": "list", "elements": "str"},
    }

    def act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        settings = self.settings(["k8s_workspace"])
        users = read_users(settings)
        self._require_kubernetes()
        kubeconfig, context = settings["k8s_workspace_kubeconfig"], settings["k8s_workspace_context"]
        kubeconfig = kubeconfig and str(self.controller_path(kubeconfig, "k8s_workspace_kubeconfig"))
        self._cluster = {"kubeconfig": kubeconfig, "context": context}
        api = Api(self._call, (settings["k8s_workspace_namespace"] or default_namespace(kubeconfig, context)).strip())

        if arguments["prove"]:
            names = arguments["only"] or [user.name for user in users if user.present and user.start]
            return self.announce(prove(api, [user for user in users if user.name in names]) if names else result())
        folder = self._inventory_folder() / settings["k8s_workspace_directory"]
        kubectl = shlex.join(["kubectl", "-n", api.namespace])
        return self.announce(converge(api, users, settings, folder, kubectl, self._task.check_mode))

    def _require_kubernetes(self) -> None:
        if not (module_loader.has_plugin("kubernetes.core.k8s") and find_spec("kubernetes")):
            cause = "Kubernetes workspaces need the collection kubernetes.core and the Python library kubernetes."
            raise Refusal(Problem("missing_extra", cause, "Install gpufleet as `gpufleet[kubernetes]`."))

    def _inventory_folder(self) -> Path:
        """Ansible's own localhost has no `inventory_dir`."""
        source = Path(next(iter(self.variable("ansible_inventory_sources", ())), "."))
        return (source if source.is_dir() else source.parent).absolute()

    def _call(self, module: str, dry_run: bool = False, **arguments: Any) -> dict[str, Any]:
        """In check mode, kubernetes.core has the API server judge an object without storing it."""
        check_mode = self._task.check_mode
        self._task.check_mode = check_mode or dry_run
        try:
            return self.module(f"kubernetes.core.{module}", **self._cluster, **arguments)
        finally:
            self._task.check_mode = check_mode
