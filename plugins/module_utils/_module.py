"""What every module of the collection shares."""

from __future__ import annotations

import os
from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from ._host.jobs import failure
from ._model.errors import CannError


def answer(module: AnsibleModule, work: Callable[[], dict[str, Any]]) -> None:
    os.umask(0o022)  # a hardened host's 077 would lock users out of what we write
    try:
        result = work()
    except (CannError, OSError) as error:
        result = failure(error)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**{"changed": False, **result})
