"""The code that the module `cann_converge` runs on a host."""

from __future__ import annotations

import base64
import json
import zlib
from pathlib import Path

_MODULE_UTILS = Path(__file__).parents[1] / "module_utils"


def pack_host_code() -> str:
    """Each file's text, by the name under which the host imports it."""
    code = {
        f"npuops.{package}.{path.stem}": path.read_text(encoding="utf-8")
        for package in ("_model", "_host")
        for path in (_MODULE_UTILS / package).glob("*.py")
    }
    return base64.b64encode(zlib.compress(json.dumps(code).encode(), zlib.Z_BEST_SPEED)).decode()
