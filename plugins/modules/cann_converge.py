#!/usr/bin/python
# Copyright: The npuops.cann maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cann_converge
short_description: Bring a host's CANN prefix to the state that the C(cann_*) variables declare
version_added: 0.1.0
author: The npuops.cann maintainers (@npuops)
description:
  - The one task behind C(npuops.cann.site) and the roles C(cann_toolkit), C(cann_custom_ops) and C(cann_environment).
  - It takes its settings from the variables that those roles document. A host with nothing to do is called once.
options:
  parts:
    description: What to manage. An environment that exists is kept current by every part.
    type: list
    elements: str
    choices: [toolkit, custom_ops, environment]
    default: [toolkit, custom_ops, environment]
  request:
    description: Set by the action plugin.
    type: dict
  job:
    description: Set by the action plugin.
    type: str
  expect_work:
    description: Set by the action plugin.
    type: bool
    default: false
attributes:
  check_mode:
    description: Predicts the run, and writes nothing.
    support: full
  diff_mode:
    description: Shows the steps, and each change to the environment's files.
    support: full
"""

EXAMPLES = r"""
- name: Provision the host
  npuops.cann.cann_converge:
  vars:
    cann_toolkit_version: "9.0.0"
    cann_toolkit_accept_eula: true
"""

RETURN = r"""
steps:
  description: What was done, or in check mode what would be.
  returned: success
  type: list
  elements: str
summary:
  description: Release, chip, operators and script, and which package wins where two overlap.
  returned: success
  type: dict
ansible_facts:
  description: C(cann), as M(npuops.cann.cann_facts) gives it.
  returned: success
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._host.converge import converge
from ..module_utils._model.request import Request
from ..module_utils._module import answer


def main() -> None:
    parts = ["toolkit", "custom_ops", "environment"]
    module = AnsibleModule(
        argument_spec={
            "parts": {"type": "list", "elements": "str", "choices": parts, "default": parts},
            "request": {"type": "dict"},
            "job": {"type": "str"},
            "expect_work": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    request = Request.from_data(module.params.pop("request"))  # too long to echo back
    job, expect_work = module.params["job"], module.params["expect_work"]
    answer(module, lambda: converge(request, job, check_mode=module.check_mode, expect_work=expect_work))


if __name__ == "__main__":
    main()
