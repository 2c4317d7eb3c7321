"""Give the module the inventory's prefix and staging folder."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._about import collection_version
from ..plugin_utils._action import CannAction
from ..plugin_utils._remote import Remote
from ..plugin_utils._variables import read_variables


class ActionModule(CannAction):
    def perform(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        self.validate_argument_spec({})
        variables = read_variables(self, task_vars, ["cann_toolkit"])
        arguments = {"root": variables["cann_root"], "staging_dir": variables["cann_staging_dir"]}
        result = Remote(self, task_vars).module(
            "cann_image_seal", {**arguments, "collection_version": collection_version()}
        )
        if not self._task.diff:
            result.pop("diff", None)
        return result
