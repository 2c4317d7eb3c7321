"""The controller's handle on a host's bench: ask, send files, fetch one."""

from __future__ import annotations

import os
import uuid
from dataclasses import asdict
from typing import Any

from ansible.plugins.action import ActionBase

from ...module_utils._host.files import remove
from ...module_utils._host.packages import file_sha256
from ...module_utils._model.errors import CannError
from ...module_utils._model.operators.settings import OperatorSettings
from .._delivery import delivering
from .._remote import Remote


class Workbench:
    def __init__(self, action: ActionBase, task_vars: dict[str, Any], settings: OperatorSettings) -> None:
        self._action, self._task_vars, self._settings = action, task_vars, settings
        self.remote = Remote(action, task_vars)

    def ask(self, step: str, **details: Any) -> dict[str, Any]:
        result = self.remote.job(
            "cann_operator", {"request": {"step": step, "settings": asdict(self._settings), **details}}
        )
        if result.get("failed"):
            raise CannError("\n".join(filter(None, (result.get("msg"), result.get("module_stderr")))))
        return result

    def send(self, files: dict[str, str]) -> dict[str, Any]:
        """Returns the details that let a step find them."""
        inbox = self.ask("open")["inbox"]
        with delivering(self.remote, sum(map(os.path.getsize, files.values()))) as delivery:
            for name, path in files.items():
                delivery.send(path, name, f"{inbox}/{name}", 0)
        return {"inbox": inbox, "checksums": {name: file_sha256(path) for name, path in files.items()}}

    def fetch(self, made: dict[str, Any], destination: str) -> None:
        """`made` is a step's result. The file gets its name only when it is whole."""
        partial = f"{destination}.{uuid.uuid4().hex[:8]}.part"
        arguments = {"src": made["path"], "dest": partial, "flat": True}
        try:
            result = self.remote.reconnecting(lambda: self.run_action("ansible.builtin.fetch", arguments, {}))
            if result.get("failed") or file_sha256(partial) != made["sha256"]:
                cause = result.get("msg") or "it changed on its way"
                raise CannError(f"{made['path']} did not reach the controller: {cause}. Run the play again.")
            os.replace(partial, destination)
        finally:
            remove(partial)

    def run_action(self, name: str, arguments: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
        """`variables` outrank even those of `-e`."""
        action, task = self._action, self._action._task.copy()
        task.args = arguments
        other = action._shared_loader_obj.action_loader.get(
            name,
            task=task,
            connection=action._connection,
            play_context=action._play_context,
            loader=action._loader,
            templar=action._templar,
            shared_loader_obj=action._shared_loader_obj,
        )
        return other.run(task_vars={**self._task_vars, **variables})
