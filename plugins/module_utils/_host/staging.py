"""The private folder where packages wait, are checked, and unpack."""

from __future__ import annotations

import os
import shutil
import time
from typing import NamedTuple

from .._model.errors import CannError, DamagedCopyError
from .._model.room import Load, Room, in_words
from .._model.sources import CONTROLLER, HOST, Source, digest_of
from . import packages
from .accounts import can_claim, expand_home, first_untrusted, require_trusted
from .files import is_noexec, list_folder, nearest_existing, remove, remove_if_empty
from .prefix import Prefix

ABANDONED_AFTER_SECONDS = 24 * 3600


class Checked(NamedTuple):
    source: Source
    path: str  # of the .run
    inspection: packages.Inspection


class Staging:
    def __init__(self, prefix: Prefix, setting: str | None) -> None:
        self._prefix = prefix
        self.folder = f"{prefix.private}/staging"
        if setting:
            parent = expand_home(setting)
            if not os.path.isabs(parent) or any(character.isspace() for character in os.path.realpath(parent)):
                raise CannError(f"cann_staging_dir is {setting!r}. Use an absolute path with no space in it.")
            self.folder = f"{os.path.realpath(parent)}/npuops-cann-{digest_of(os.geteuid(), prefix.root)[:12]}"
        self.scratch = f"{self.folder}/scratch"

    def path(self, source: Source) -> str:
        return f"{self.folder}/{source.staged_name}"

    def staged_bytes(self, source: Source) -> int:
        return os.path.getsize(self.path(source)) if os.path.isfile(self.path(source)) else 0

    def has(self, source: Source) -> bool:
        """A download gets its name only when it is complete."""
        if source.place == CONTROLLER:
            return self.staged_bytes(source) >= source.size
        return source.place == HOST or os.path.isfile(self.path(source))

    def load(self, source: Source, *, grows_prefix: bool = True) -> Load:
        missing = 0 if self._usable_in_place(source) else max(source.size - self.staged_bytes(source), 0)
        unzipped = source.size if source.name.lower().endswith(".zip") else 0
        return Load(source.size, source.unpacked_bytes, missing + unzipped, grows_prefix, bool(source.snapshot))

    def require_usable(self) -> None:
        require_trusted([self.folder], may_create=True)
        existing = nearest_existing(self.folder)
        if not can_claim(self.folder):
            raise CannError(f"{existing} is not this account's to write. Set cann_staging_dir to a folder that is.")
        if is_noexec(existing):
            raise CannError(
                f"{self.folder} is on a noexec mount, and installers run from there. "
                "Set cann_staging_dir to a folder on another file system."
            )

    def create(self) -> None:
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        self.require_usable()

    def fresh_scratch(self) -> str:
        remove(self.scratch)
        os.mkdir(self.scratch, 0o700)
        return self.scratch

    def take(self, source: Source) -> str:
        """The file, where no other account can swap it between our check and its use."""
        path = self.path(source)
        if source.place == HOST:
            remove(path)
            if self._usable_in_place(source):
                os.symlink(source.path, path)
            else:
                shutil.copyfile(source.path, path)
        return path

    def check(self, source: Source, limits: packages.Limits, sound_sha256: str | None = None) -> Checked:
        """A file that has the checksum of a sound one needs no second inspection."""
        path = self.take(source)
        try:
            pin = source.sha256
            if packages.is_bundle(path):
                require_pinned(source.name, pin, packages.file_sha256(path) if pin else "")
                packages.extract_bundle(path, source.name, f"{path}.run")
                path, pin = f"{path}.run", source.run_sha256
            if sound_sha256 and packages.file_sha256(path) == sound_sha256:
                inspection = packages.Inspection(packages.read_header(path, source.name), sound_sha256, {}, None)
            else:
                inspection = packages.inspect_package(path, source.name, limits)
            require_pinned(source.name, pin, inspection.sha256)
            other_header = source.place == CONTROLLER and inspection.header.identity != source.identity
            if inspection.sha256 != source.custom.sha256 if source.custom else other_header:
                raise CannError(f"{source.name} changed on its way to the host. Run the play again.")
        except CannError as error:
            raise error if source.place == HOST else DamagedCopyError(str(error)) from None
        return Checked(source, path, inspection)

    def leftovers(self, sources: list[Source]) -> list[str]:
        """Whole copies of these packages, and whatever was abandoned. Another run's delivery is left alone."""
        ours = {source.staged_name + suffix for source in sources if self.has(source) for suffix in ("", ".run")}
        old = time.time() - ABANDONED_AFTER_SECONDS
        paths = {name: f"{self.folder}/{name}" for name in list_folder(self.folder)}
        return [
            path
            for name, path in paths.items()
            if name in ours or path == self.scratch or os.lstat(path).st_mtime < old
        ]

    def clean(self, sources: list[Source], *, scratch: bool = True) -> None:
        """Only the holder of the lock may clean `scratch`."""
        for path in self.leftovers(sources):
            if scratch or path != self.scratch:
                remove(path)
        remove_if_empty(self.folder)

    def _usable_in_place(self, source: Source) -> bool:
        return source.place == HOST and not (self._prefix.as_root and first_untrusted([source.path]))


def require_pinned(name: str, pinned: str | None, actual: str) -> None:
    if pinned and pinned != actual:
        raise CannError(
            f"{name} has the SHA-256 checksum {actual}, but {pinned} is expected. "
            "Get the file again, or correct the checksum."
        )


def require_room(root: str, staging: str, room: Room) -> None:
    prefix_side, scratch_side = nearest_existing(root), nearest_existing(staging)
    if os.stat(prefix_side).st_dev == os.stat(scratch_side).st_dev:
        fix = "Free some space, enlarge the volume, or choose another cann_root or cann_staging_dir."
        _require_free(prefix_side, root, room.prefix + room.scratch, f"{in_words(room.scratch)} only for a while", fix)
    else:
        _require_free(prefix_side, root, room.prefix, "installed", "Free some space, or choose another cann_root.")
        _require_free(scratch_side, staging, room.scratch, "staged", "Free some space, or set cann_staging_dir.")


def _require_free(existing: str, folder: str, needed: int, detail: str, fix: str) -> None:
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise CannError(
            f"Not enough space for {folder}: about {in_words(needed)} is needed ({detail}), "
            f"and {in_words(free)} is free. {fix}"
        )
