"""Have one host of each kind pack its release, and bring the archive to the source folder."""

from __future__ import annotations

import os
import shlex
from typing import Any

from ansible import constants

from ..module_utils._host.catalog import current_checksum, keep_snapshot
from ..module_utils._host.files import remove
from ..module_utils._host.jobs import locked
from ..module_utils._host.packages import file_sha256
from ..module_utils._model.errors import CannError
from ..module_utils._model.settings import read_settings
from ..module_utils._model.urls import is_url
from ..plugin_utils._action import CannAction
from ..plugin_utils._bulk import uncompressed
from ..plugin_utils._remote import Remote
from ..plugin_utils._variables import CONVERGE_ROLES, controller_path, read_variables


class ActionModule(CannAction):
    def perform(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        self.validate_argument_spec({})
        settings = read_settings(read_variables(self, task_vars, CONVERGE_ROLES))
        if not settings.source or is_url(settings.source):
            raise CannError("A snapshot is kept beside the packages. Set cann_toolkit_source to a folder.")
        remote = Remote(self, task_vars)
        arguments = {name: getattr(settings, name) for name in ("root", "version", "staging_dir", "timeout")}
        if settings.remote_src:
            return remote.job("cann_snapshot", {**arguments, "pack": True, "folder": settings.source})
        folder = controller_path(self, task_vars, settings.source)
        if not os.access(folder, os.W_OK):
            raise CannError(f"cann_toolkit_source, {folder}, is no folder that the controller can write. Create it.")
        found = remote.job("cann_snapshot", arguments)
        if found.get("failed"):
            return found
        path = f"{folder}/{found['name']}"
        with locked(f"{constants.DEFAULT_LOCAL_TMP}/{found['name']}.lock", lambda _step: None):
            checksum = current_checksum(path, found["description"])
            if checksum or self._task.check_mode:
                return {"changed": not checksum, "path": path, "sha256": checksum}
            packed = remote.job("cann_snapshot", {**arguments, "pack": True})
            if packed.get("failed"):
                return packed
            self._fetch(remote, packed["archive"], path, packed["description"])
        return {"changed": True, "path": path, "sha256": packed["description"]["sha256"]}

    def _fetch(self, remote: Remote, archive: str, path: str, description: dict[str, Any]) -> None:
        partial = f"{path}.part"
        try:
            with uncompressed(self._connection, description["size"]):
                remote.reconnecting(lambda: self._connection.fetch_file(archive, partial))
            if file_sha256(partial) != description["sha256"]:
                raise CannError(f"{os.path.basename(path)} was damaged on its way to the controller. Run again.")
            keep_snapshot(partial, path, description)
        finally:
            remove(partial)
            self._low_level_execute_command(f"rm -rf {shlex.quote(os.path.dirname(archive))}")
