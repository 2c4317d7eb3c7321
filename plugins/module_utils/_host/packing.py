"""Pack an installed release into a snapshot."""

from __future__ import annotations

import os
import shutil
import uuid
from dataclasses import asdict
from functools import partial
from typing import Any, Callable

from .._model.errors import CannError
from .._model.installed import is_below
from .._model.releases import COMPONENTS
from .._model.snapshots import FORMAT, Fit
from .._model.survey import Survey
from .accounts import expand_home, require_trusted
from .catalog import current_checksum, keep_snapshot
from .files import ancestors, remove, write_text
from .hardware import read_hardware
from .jobs import Job, locked
from .manifests import Manifest, release_trees
from .packages import file_sha256
from .prefix import Prefix
from .preflight import require_sound_prefix
from .process import run
from .releases import Release
from .snapshots import shares_latest
from .staging import Staging
from .survey import take_survey

_BLOCK_BYTES = 4096


def snapshot(options: dict[str, Any], *, check_mode: bool) -> dict[str, Any]:
    """Describe the release, or with `pack` archive it under the prefix's lock."""
    prefix = Prefix(options["root"])
    require_sound_prefix(prefix)
    survey = take_survey(prefix, read_hardware())
    version = options["version"] or survey.current_release()
    if not version:
        raise CannError(f"{prefix.root} holds no CANN release to pack. Run site.yml first.")
    fit, description = _describe(prefix, survey, version)
    path = options["folder"] and f"{os.path.abspath(expand_home(options['folder']))}/{fit.file_name}"
    if check_mode and path:
        return {"changed": not current_checksum(path, description), "path": path}
    if not options["pack"]:
        return {"name": fit.file_name, "description": description}
    take = partial(_take, prefix, survey, version, Staging(prefix, options["staging_dir"]), options["timeout"])

    def work(progress: Callable[[str], None]) -> dict[str, Any]:
        with locked(prefix.lock, progress):
            progress(f"pack {fit.file_name}")
            return _take_to_folder(take, path, description) if path else take()

    return Job(prefix.jobs, options["job"]).run(work)


def _describe(prefix: Prefix, survey: Survey, version: str) -> tuple[Fit, dict[str, Any]]:
    records = survey.state.releases.get(version, {})
    toolkit = survey.toolkit(version)
    if not toolkit or not survey.is_whole(version):
        raise CannError(f"CANN {version} is not whole in {prefix.root}. Run site.yml first.")
    present = [component for component in COMPONENTS if survey.component(version, component)]
    if any(component not in records or records[component].adopted for component in present):
        raise CannError(
            f"CANN {version} was installed by hand, so its files cannot be told from those that users added. "
            "Take the snapshot on a host where site.yml installed it."
        )
    if shares_latest(survey, version) or not is_below(toolkit.path, prefix.root):
        raise CannError(f"CANN {version} is not alone in {prefix.root}. Take the snapshot on a host with only it.")
    chip = toolkit.ops.chip if toolkit.ops else None
    fit = Fit(
        version, present, chip, survey.hardware.arch, prefix.root, prefix.as_root, records["toolkit"].python or ""
    )
    return fit, {"format": FORMAT, **fit._asdict(), "components": {name: asdict(records[name]) for name in present}}


def _take(prefix: Prefix, survey: Survey, version: str, staging: Staging, timeout: int) -> dict[str, Any]:
    """The archive waits where the login account can fetch it, under a name that no other can guess."""
    fit, description = _describe(prefix, survey, version)
    paths, room = _members(prefix, Release(prefix, survey.hardware, version).home, version)
    outbox = f"{staging.folder}-outbox"
    remove(outbox)
    require_trusted([outbox], may_create=True)
    os.makedirs(outbox, 0o711)
    archive = f"{outbox}/{uuid.uuid4().hex}"
    try:
        _pack(prefix, paths, archive, timeout)
    except CannError:
        remove(outbox)
        raise
    description.update(sha256=file_sha256(archive), size=os.path.getsize(archive), unpacked_bytes=room)
    return {"name": fit.file_name, "archive": archive, "description": description}


def _take_to_folder(take: Callable[[], dict[str, Any]], path: str, description: dict[str, Any]) -> dict[str, Any]:
    """For a source folder on the host, which several hosts may share."""
    with locked(f"{path}.lock", lambda _step: None):
        checksum = current_checksum(path, description)
        if not checksum:
            packed = take()
            shutil.move(packed["archive"], f"{path}.part")
            remove(os.path.dirname(packed["archive"]))
            keep_snapshot(f"{path}.part", path, packed["description"])
        remove(f"{path}.lock")
    return {"changed": not checksum, "path": path, "sha256": checksum or packed["description"]["sha256"]}


def _members(prefix: Prefix, home: str, version: str) -> tuple[list[str], int]:
    """The installers' own paths, and the room that they take."""
    manifest = Manifest(prefix, version, home)
    on_disk = manifest.on_disk()
    own = tuple(f"{tree[len(prefix.root) + 1 :]}/" for tree in release_trees(prefix.root, home, version))
    paths = set()
    for path, stamp in manifest.files.items():
        if on_disk.get(path, 0) == stamp or (path in on_disk and not path.startswith(own)):
            paths.add(path)
        elif path.startswith(own) and "__pycache__" not in path:
            raise CannError(
                f"{prefix.root}/{path} was changed or deleted after the install, and a snapshot would spread that. "
                "Take it on a host with an untouched release."
            )
    paths.update(folder for tree in own for folder in ancestors(tree))
    paths.update(folder for path in list(paths) if path.count("/") <= 2 for folder in ancestors(path))
    room = sum((on_disk.get(path) or [0])[0] + _BLOCK_BYTES for path in paths)
    return sorted(paths, key=lambda path: path.split("/")), room


def _pack(prefix: Prefix, paths: list[str], destination: str, timeout: int) -> None:
    listing = f"{destination}.list"
    write_text(listing, "".join(f"{path}\0" for path in paths))
    options = ["--no-recursion", "--null", "--files-from", listing, "--use-compress-program", "gzip -1"]
    finished = run(["tar", "-C", prefix.root, "-cf", destination, *options], timeout=timeout)
    remove(listing)
    if finished.rc:
        raise CannError(f"The snapshot could not be written to {destination}: {finished.error_lines()}")
