"""A task that reports whatever its arguments say, through the collection's own report builder."""

from ansible.plugins.action import ActionBase
from ansible_collections.gpufleet.cluster.plugins.module_utils._core import report

KINDS = {
    "changes": report.Change,
    "pending": report.Pending,
    "problems": report.Problem,
    "warnings": report.Problem,
}


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        arguments = {
            name: [KINDS[name](*item) for item in value] if name in KINDS else value
            for name, value in self._task.args.items()
        }
        return report.result(**arguments)
