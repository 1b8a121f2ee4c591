"""Writes the connection and become passwords, as a task receives them, to the file `dest`. It connects to nothing."""

import json
from pathlib import Path

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        passwords = [self._play_context.password, self.get_become_option("become_pass")]
        Path(self._task.args["dest"]).write_text(json.dumps(passwords))
        return {}
