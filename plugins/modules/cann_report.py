#!/usr/bin/python
# Copyright: The npuops.cann maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: cann_report
short_description: Compare the audited hosts, and write the reports
version_added: 0.1.0
author: The npuops.cann maintainers (@npuops)
description:
  - The second task of the C(cann_audit) role. It runs on the controller, in check mode too, and calls no host.
  - It prints a table, and writes C(report.json) and C(index.html) into C(cann_report_dir).
options:
  registered:
    description: The name under which each host of the play registered the result of M(npuops.cann.cann_audit).
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Report
  npuops.cann.cann_report:
    registered: examined
  run_once: true
"""

RETURN = r"""
page:
  description: The path of C(index.html).
  returned: success
  type: str
errors:
  description: For each host that fails the audit, the ids of its errors.
  returned: success
  type: dict
"""
