"""What the collection's modules share."""

from __future__ import annotations

from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from ._host.results import result_of


def answer(module: AnsibleModule, work: Callable[[], dict[str, Any]]) -> None:
    result = result_of(work)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
