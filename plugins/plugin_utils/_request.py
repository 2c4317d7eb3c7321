"""Build what is sent to a host: the settings without their secrets, and what the controller can offer."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict, replace

from ansible import constants

from ..module_utils._host.catalog import describe_file, read_catalog
from ..module_utils._host.files import read_text, stamp_of, write_text
from ..module_utils._host.jobs import locked
from ..module_utils._host.packages import inspect_custom
from ..module_utils._model.errors import CannError
from ..module_utils._model.payload import CustomPackage
from ..module_utils._model.request import Request
from ..module_utils._model.settings import CustomEntry, Settings
from ..module_utils._model.sources import CONTROLLER, Source, digest_of
from ..module_utils._model.urls import is_url, public_url

_CACHE_FORMAT = 1


def build_request(settings: Settings, parts: list[str], find: Callable[[str], str]) -> Request:
    """`find` makes a path on the controller absolute."""
    folder = settings.source
    local = folder and settings.version and not settings.remote_src and not is_url(folder)
    public = replace(
        settings,
        source=folder and _public(folder),
        urls={key: public_url(url) for key, url in settings.urls.items()},
        packages=[replace(entry, src=_public(entry.src)) for entry in settings.packages],
    )
    return Request(
        settings=public,
        parts=parts,
        catalog=read_catalog(find(folder or ""), settings.version or "", CONTROLLER) if local else None,
        custom_sources=[_custom_source(entry, find) for entry in settings.packages],
    )


def secret_urls(settings: Settings) -> dict[str, str]:
    """By `Source.setting`."""
    return {
        "source": settings.source or "",
        **{f"urls/{key}": url for key, url in settings.urls.items()},
        **{f"packages/{index}": entry.src for index, entry in enumerate(settings.packages)},
    }


def describe_custom_file(path: str, name: str) -> Source:
    source = describe_file(path, name, CONTROLLER)
    try:
        source.custom = None if source.error else _inspect_once(path, name)
    except CannError as error:
        source.error = str(error)
    if source.custom:
        source.identity = source.custom.bundle_sha256 or source.custom.sha256
    return source


def _public(location: str) -> str:
    return public_url(location) if is_url(location) else location


def _custom_source(entry: CustomEntry, find: Callable[[str], str]) -> Source | None:
    if not entry.src or entry.remote_src or is_url(entry.src):
        return None
    path = find(entry.src)
    return describe_custom_file(path, os.path.basename(path))


def _inspect_once(path: str, name: str) -> CustomPackage:
    """Not once per host and per run: a package can be a gigabyte."""
    cache = os.path.expanduser(f"{constants.ANSIBLE_HOME}/npuops.cann/{digest_of(path)[:32]}.json")
    key = [_CACHE_FORMAT, stamp_of(path)]

    def cached() -> CustomPackage | None:
        entry = json.loads(read_text(cache) or "{}")
        return CustomPackage(**entry["package"]) if entry.get("key") == key else None

    package = cached()
    if package is None:
        with locked(f"{constants.DEFAULT_LOCAL_TMP}/{os.path.basename(cache)}.lock", lambda _step: None):
            package = cached() or inspect_custom(path, name)
            with contextlib.suppress(OSError):  # a read-only home only costs time
                write_text(cache, json.dumps({"key": key, "package": asdict(package)}))
    return package
