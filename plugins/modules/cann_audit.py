#!/usr/bin/python
# Copyright: The npuops.cann maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cann_audit
short_description: Examine one host for the audit's report
version_added: 0.1.0
author: The npuops.cann maintainers (@npuops)
description:
  - The first task of the C(cann_audit) role, whose variables it takes. It runs M(npuops.cann.cann_doctor).
  - A host that cannot be reached or examined gives a finding, and the task does not fail.
"""

EXAMPLES = r"""
- name: Examine the host
  npuops.cann.cann_audit:
  register: examined
"""

RETURN = r"""
findings:
  description: As from M(npuops.cann.cann_doctor).
  returned: success
  type: list
  elements: dict
host:
  description: As from M(npuops.cann.cann_doctor).
  returned: if the host was examined
  type: dict
waive:
  description: The ids in the host's C(cann_audit_waive).
  returned: success
  type: list
  elements: str
group:
  description: The host's C(cann_audit_group).
  returned: success
  type: str
"""
