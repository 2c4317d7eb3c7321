"""Read a package on the controller once, not once per host and per run: it can be gigabytes."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ansible import constants

from ..module_utils._host.files import read_text, stamp_of, write_text
from ..module_utils._host.jobs import locked
from ..module_utils._host.packages import RELEASE_LIMITS, inspect_custom, inspect_package
from ..module_utils._model.errors import CannError
from ..module_utils._model.payload import CustomPackage
from ..module_utils._model.sources import Source, digest_of

_CACHE_FORMAT = 2


def custom_package(path: str, name: str) -> CustomPackage:
    return CustomPackage(**_once("custom", path, lambda: asdict(inspect_custom(path, name))))


def checksum_if_sound(source: Source) -> str | None:
    """Of a release's package. What is wrong with one is left for the host to say, as it also deletes its copy."""

    def inspect() -> str | None:
        try:
            return inspect_package(source.path, source.name, RELEASE_LIMITS).sha256
        except CannError:
            return None

    return _once("release", source.path, inspect)


def _once(kind: str, path: str, inspect: Callable[[], Any]) -> Any:
    name, key = digest_of(kind, path)[:32], [_CACHE_FORMAT, stamp_of(path)]
    lasting = os.path.expanduser(f"{constants.ANSIBLE_HOME}/npuops.cann/{name}.json")
    for_this_run = f"{constants.DEFAULT_LOCAL_TMP}/{name}.json"
    with locked(f"{for_this_run}.lock", lambda _step: None):
        entry = json.loads(read_text(for_this_run) or read_text(lasting) or "{}")
        if entry.get("key") != key:
            entry = {"key": key, "value": inspect()}
            write_text(for_this_run, json.dumps(entry))
            with contextlib.suppress(OSError):  # a read-only home only costs time
                write_text(lasting, json.dumps(entry))
    return entry["value"]
