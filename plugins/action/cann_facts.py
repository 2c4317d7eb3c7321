"""Give the module the inventory's `cann_root`, unless the task names a root."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._action import CannAction


class ActionModule(CannAction):
    def perform(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments = {"root": self._templar.template(task_vars.get("cann_root") or None), **self._task.args}
        return self._execute_module("npuops.cann.cann_facts", arguments, task_vars=task_vars)
