"""What every action of the collection shares."""

from __future__ import annotations

import gc
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._base.pure.errors import CannError
from ._swarm.registry import Registry

# A fork lives for one task. With Python's default, it spends a third of the packing of a module on garbage collection.
_NEW_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class CannAction(ActionBase):
    """A CannError is the task's failure, with no traceback."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
        result, task_vars = super().run(tmp, task_vars), task_vars or {}
        try:
            with Registry(self).attending(task_vars["inventory_hostname"], task_vars["ansible_play_hosts"]):
                result.update(self.perform(task_vars))
        except CannError as error:
            result.update(failed=True, msg=str(error))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def perform(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError
