"""Build what is sent to a host: the settings without their secrets, and what the controller can offer."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace

from ..module_utils._host.catalog import describe_file, read_catalog
from ..module_utils._model.errors import CannError
from ..module_utils._model.request import Request
from ..module_utils._model.settings import CustomEntry, Settings
from ..module_utils._model.sources import CONTROLLER, Source
from ..module_utils._model.urls import is_url, public_url
from ._inspections import custom_package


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
        source.custom = None if source.error else custom_package(path, name)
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
