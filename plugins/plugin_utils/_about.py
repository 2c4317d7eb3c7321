"""The collection's own version."""

from __future__ import annotations

import json
from pathlib import Path

from ansible.module_utils.common.yaml import yaml_load

_ROOT = Path(__file__).parents[2]


def collection_version() -> str:
    """An installed collection has MANIFEST.json, and a clone has galaxy.yml."""
    if (_ROOT / "MANIFEST.json").exists():
        return str(json.loads((_ROOT / "MANIFEST.json").read_bytes())["collection_info"]["version"])
    return str(yaml_load((_ROOT / "galaxy.yml").read_text(encoding="utf-8"))["version"])
