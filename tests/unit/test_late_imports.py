"""A job can use only the late imports that were found before it was detached."""

import ast
import re

from plugins.module_utils._base.detaching import LATE_IMPORT
from tests.harness import REPO


def test_every_late_import_on_a_host_is_found():
    found, parsed = set(), set()
    for path in (REPO / "plugins/module_utils").rglob("*.py"):
        text = path.read_text()
        for dots, module, names in LATE_IMPORT.findall(text):
            found |= {(path, len(dots), module, name) for name in re.findall(r"\w+", names)}
        for node in ast.walk(ast.parse(text)):
            is_late = isinstance(node, ast.ImportFrom) and node.col_offset
            if is_late and (node.level or node.module.startswith("ansible")):
                parsed |= {(path, node.level, node.module or "", alias.name) for alias in node.names}
    assert len(parsed) > 20
    assert parsed - found == set()
