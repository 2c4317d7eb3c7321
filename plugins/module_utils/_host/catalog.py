"""Describe packages where they lie: on the controller, or on the host. Only headers are read."""

from __future__ import annotations

import json
import os
from typing import Any

from .._model.errors import CannError
from .._model.releases import parse_package_name
from .._model.snapshots import DESCRIPTION_SUFFIX, FORMAT, NAME_START, SUFFIX
from .._model.sources import HOST, Catalog, Source, digest_of
from .files import read_text, write_text
from .packages import file_sha256, read_header


def read_catalog(folder: str, version: str, place: str) -> Catalog:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        fix = "Set it to the folder that holds the packages (cann_toolkit_remote_src says on which side that is)."
        return Catalog(folder, error=f"cann_toolkit_source, {folder} on the {place}: {error.strerror}. {fix}")
    catalog = Catalog(folder, names)
    for name in names:
        package = parse_package_name(name)
        if package and package.version == version:
            catalog.sources.append(describe_file(f"{folder}/{name}", name, place))
        elif name.startswith(f"{NAME_START}{version}_") and name.endswith(SUFFIX):
            catalog.sources.append(_describe_snapshot(f"{folder}/{name}", place))
    return catalog


def describe_file(path: str, name: str, place: str) -> Source:
    source = Source(name, place, path, path=path)
    try:
        header = read_header(path, name)
    except CannError as error:
        source.error = str(error)
    else:
        source.identity, source.unpacked_bytes = header.identity, header.unpacked_bytes
        source.size = os.path.getsize(path)
    return source


def _describe_snapshot(path: str, place: str) -> Source:
    source = Source(os.path.basename(path), place, path, path=path)
    fix = "Delete it, so that the installers are used, or make it again with snapshot.yml."
    try:
        description = json.loads(read_text(path + DESCRIPTION_SUFFIX) or "")
        if description["format"] > FORMAT:
            source.error = f"{source.name} was made by a newer npuops.cann. Upgrade the collection."
        elif description["size"] != os.path.getsize(path):
            source.error = f"The snapshot {source.name} is damaged: its size is not {description['size']}. {fix}"
        source.identity, source.size = digest_of(description["sha256"]), description["size"]
        source.unpacked_bytes, source.snapshot = description["unpacked_bytes"], description
    except (ValueError, KeyError, TypeError, OSError):
        source.error = f"The snapshot {source.name} is damaged: {path}{DESCRIPTION_SUFFIX} does not describe it. {fix}"
    return source


def current_checksum(path: str, description: dict[str, Any]) -> str | None:
    """The checksum of the snapshot at `path`, if it is sound and was made from the same packages."""
    source = _describe_snapshot(path, HOST)
    if source.error or not source.snapshot or source.snapshot["components"] != description["components"]:
        return None
    return source.snapshot["sha256"] if file_sha256(path) == source.snapshot["sha256"] else None


def keep_snapshot(archive: str, path: str, description: dict[str, Any]) -> None:
    """The description goes first: an archive without one would be refused as damaged."""
    write_text(path + DESCRIPTION_SUFFIX, json.dumps(description, indent=1) + "\n")
    os.chmod(archive, 0o644)
    os.replace(archive, path)
