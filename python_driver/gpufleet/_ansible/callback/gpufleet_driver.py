"""The callback plugin that tells the driver what happens.

It sends only each result's report and, of a failure, its message. Runner's own plugin writes every result whole to a
file, which costs time and puts whatever a task returned on the controller's disk.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.plugins.callback import CallbackBase
from gpufleet._ansible import wire
from gpufleet._ansible.internals import task_result

_LONGEST_ERROR = 2000


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "gpufleet_driver"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self._label = ""
        self._steps: dict[str, str] = {}
        self._item_errors: dict[str, str] = {}

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool = False) -> None:
        # Only here is the name sure to be rendered. Ansible starts the task on its hosts before it announces another.
        self._label = task.get_name().replace("gpufleet.cluster.", "").replace(" : ", ": ")

    v2_playbook_on_handler_task_start = v2_playbook_on_task_start

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._steps[host.name] = self._label
        wire.send("step", host=host.name, step=self._steps[host.name])

    def v2_runner_retry(self, result: Any) -> None:
        host, _, values = task_result(result)
        for report in _reports(values):
            if progress := report.get("facts", {}).get("progress"):
                wire.send("progress", host=host, progress=progress)

    def v2_runner_item_on_failed(self, result: Any) -> None:
        # A loop's own result says only that some item failed.
        host, _, values = task_result(result)
        self._item_errors.setdefault(host, _error(values))

    def v2_runner_on_ok(self, result: Any) -> None:
        self._finish(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_skipped(self, result: Any) -> None:
        self._finish(result, "skipped")

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._finish(result, "ok" if ignore_errors else "failed")

    def v2_runner_on_unreachable(self, result: Any) -> None:
        task = task_result(result).task
        self._finish(result, "ok" if task.ignore_unreachable is True else "unreachable")

    def v2_playbook_on_stats(self, stats: Any) -> None:
        wire.send("end", rescued={host: count for host, count in stats.rescued.items() if count})

    def _finish(self, result: Any, status: str) -> None:
        host, _, values = task_result(result)
        item_error = self._item_errors.pop(host, None)
        error = (item_error or _error(values)) if status in ("failed", "unreachable") else None
        step = self._steps.get(host, "")
        wire.send("result", host=host, step=step, status=status, reports=_reports(values), error=error)


def _reports(values: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """A result's report, after those of its loop's items."""
    items = values.get("results")
    parts = [*(items if isinstance(items, list) else ()), values]
    reports = (part.get("gpufleet") for part in parts if isinstance(part, Mapping))
    return [report for report in reports if isinstance(report, Mapping)]


def _error(values: Mapping[str, Any]) -> str:
    keys = ("censored", "msg", "reason", "stderr", "module_stderr")
    texts = [str(values[key]).strip() for key in keys if values.get(key)]
    text = "\n".join(text for place, text in enumerate(texts) if not any(text in earlier for earlier in texts[:place]))
    if len(text) > _LONGEST_ERROR:
        # Whole words only: the driver could not recognise half a secret in order to hide it.
        head, tail = text[: _LONGEST_ERROR // 4], text[-_LONGEST_ERROR * 3 // 4 :]
        text = " ".join([*head.split(" ")[:-1], "[...]", *tail.split(" ")[1:]])
    return text or "The task failed without a message."
