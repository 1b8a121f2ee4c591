"""Uses each of `ansible_internals`, and reports what came of it."""

import json
from pathlib import Path

from ansible_collections.gpufleet.cluster.plugins.module_utils._core.report import result
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core import ansible_internals
from ansible_collections.gpufleet.cluster.plugins.plugin_utils._core.action import FleetAction, run_folder


class ActionModule(FleetAction):
    def act(self, arguments):
        local = Path(run_folder(), "environment")
        local.write_text("export DELIVERED=yes")
        self.environment_file = self.deliver(local)
        other = self.variables_of("other")
        found = {
            "other": [other["own"], other["of_play"]],
            "extra": self.extra_variables()["extra"],
            "untemplated": "{{" in ansible_internals.untemplated(self.variables["hostvars"], "other")["later"],
            "trusted": self._templar.template(ansible_internals.trusted("{{ inventory_hostname }}")),
            "environment": self.task_environment(),
            "shell": self.shell("sh -c 'echo $DELIVERED $OF_TASK'", become=False)["stdout"].strip(),
            "delivered": self.environment_file,
        }
        return result(notes=[json.dumps(found)])
