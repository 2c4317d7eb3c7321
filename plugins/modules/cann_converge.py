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

# A JSONARGS module, since packing and loading AnsibleModule would take longer than the whole look at a host.
# The action plugin checks the task's arguments, and sends the code to run.
import os
import sys

if __name__ == "__main__" and sys.path[0] in ("", os.path.dirname(os.path.realpath(__file__))):
    del sys.path[0]  # with become, that folder is another account's

import binascii
import importlib.util
import json
import zlib
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

ARGUMENTS = r"""<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"""
PACKAGES = ("npuops", "npuops._model", "npuops._host")


class Importer:
    """Imports from memory. A file that is imported as `from . import name` is compiled only if the run uses it."""

    def __init__(self, code: dict[str, str]) -> None:
        self._code = {**dict.fromkeys(PACKAGES, ""), **code}

    def find_spec(self: Any, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._code:
            return None
        return ModuleSpec(name, importlib.util.LazyLoader(self), is_package=name in PACKAGES)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = f"{module.__name__}.py"
        exec(compile(self.get_source(module.__name__), module.__file__, "exec"), vars(module))

    def get_source(self, name: str) -> str:
        return self._code[name]


def main() -> None:
    arguments = json.loads(ARGUMENTS)
    sys.meta_path.insert(0, Importer(json.loads(zlib.decompress(binascii.a2b_base64(arguments["code"])))))
    result = importlib.import_module("npuops._host.converge").serve(arguments)
    sys.stdout.write(f"\n{json.dumps(result)}\n")
    sys.stdout.flush()
    os._exit(int(bool(result.get("failed"))))  # freeing each object first takes a tenth of a run with nothing to do


if __name__ == "__main__" and not ARGUMENTS.startswith("<<"):  # ansible-test runs the file as it stands
    main()
