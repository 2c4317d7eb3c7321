"""Unpack a snapshot in place of running the installers."""

from __future__ import annotations

import contextlib
import fcntl
import os
import threading
import zlib

from .._model.errors import CannError, DamagedCopyError
from .._model.releases import OLD_LAYOUT, series_of
from .._model.sources import Source
from .._model.state import ComponentRecord
from .._model.survey import Survey
from .files import list_folder, remove, writable
from .links import switch_to
from .manifests import release_trees
from .packages import file_sha256
from .process import Finished, run
from .releases import Release
from .staging import Staging, require_pinned

_GZIP_FRAME = 16 + zlib.MAX_WBITS
_F_SETPIPE_SZ = 1031  # in fcntl from Python 3.10


def shares_latest(survey: Survey, version: str) -> bool:
    """An old layout keeps the books of all its releases in one folder, which cannot be split or merged."""
    others = [toolkit for toolkit in survey.toolkits if toolkit.layout == OLD_LAYOUT and toolkit.version != version]
    return series_of(version).layout == OLD_LAYOUT and bool(others)


def check(staging: Staging, source: Source) -> None:
    actual = file_sha256(staging.take(source))
    if actual != (source.snapshot or {})["sha256"]:
        raise DamagedCopyError(
            f"The snapshot {source.name} is damaged: it does not match its checksum. "
            "Delete it, so that the installers are used, or make it again with snapshot.yml."
        )
    require_pinned(source.name, source.sha256, actual)


def restore(release: Release, staging: Staging, source: Source, chip: str | None, timeout: int) -> None:
    prefix, description = release.prefix, source.snapshot or {}
    unpacked = f"{prefix.private}/unpacking"
    release.begin(list(description["components"]), chip)
    remove(unpacked)
    os.mkdir(unpacked, 0o700)
    try:
        finished = _untar(staging.path(source), f"{staging.fresh_scratch()}/pipe", unpacked, timeout)
        if finished.rc:
            raise CannError(f"The snapshot {source.name} could not be unpacked: {finished.error_lines()}")
        if series_of(release.version).layout == OLD_LAYOUT:
            remove(f"{prefix.root}/ascend-toolkit/latest")
        for tree in release_trees(prefix.root, release.home, release.version):
            remove(tree)
        _move_missing(unpacked, prefix.root)
    finally:
        remove(unpacked)
    survey = release.survey()
    toolkit = survey.toolkit(release.version)
    if toolkit:
        switch_to(toolkit, survey.nnal(release.version))  # as the installers would have
    problems = release.finish({name: ComponentRecord(**record) for name, record in description["components"].items()})
    if problems:
        raise CannError(f"The snapshot {source.name} is not whole: {problems[0]}. Make it again with snapshot.yml.")


def _untar(archive: str, pipe: str, folder: str, timeout: int) -> Finished:
    """zlib inflates twice as fast as the gzip program, which tar would otherwise wait for."""

    def inflate() -> None:
        inflater = zlib.decompressobj(_GZIP_FRAME)
        # Whatever goes wrong here cuts the stream short, which tar reports.
        with contextlib.suppress(OSError, zlib.error), open(pipe, "wb") as plain, open(archive, "rb") as packed:
            with contextlib.suppress(PermissionError):  # with the usual 64 KiB, zlib and tar mostly take turns
                fcntl.fcntl(plain, _F_SETPIPE_SZ, 1 << 20)
            plain.writelines(map(inflater.decompress, iter(lambda: packed.read(1 << 16), b"")))

    os.mkfifo(pipe, 0o600)
    threading.Thread(target=inflate, daemon=True).start()
    reading = ["--read-full-records", "--record-size=64K"]
    return run(["tar", "-C", folder, "--no-same-owner", *reading, "-xpf", pipe], timeout=timeout)


def _move_missing(source: str, destination: str) -> None:
    with writable(source), writable(destination):
        for name in list_folder(source):
            here, there = f"{source}/{name}", f"{destination}/{name}"
            is_folder = os.path.isdir(here) and not os.path.islink(here)
            if not os.path.lexists(there):
                mode = os.lstat(here).st_mode
                if is_folder:
                    os.chmod(here, 0o700)  # moving a folder rewrites its `..`
                os.rename(here, there)
                if is_folder:
                    os.chmod(there, mode)
            elif is_folder and not os.path.islink(there):
                _move_missing(here, there)
