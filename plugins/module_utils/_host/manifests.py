"""Which files the installers wrote, so that those of users are neither packed nor deleted."""

from __future__ import annotations

import glob
import json
import os
import stat
from typing import TYPE_CHECKING

from .accounts import others_can_write, untrusted_error
from .files import read_text, walk, write_text
from .prefix import Prefix

if TYPE_CHECKING:
    Listing = dict[str, "list[int] | None"]  # below the prefix: size and time of a file, None for the rest

FORMAT = 1


def release_trees(root: str, home: str, version: str) -> list[str]:
    return [home, *glob.glob(f"{root}/nnal/*/{version}")]


def shared_paths(root: str, home: str) -> list[str]:
    """What the installers write for all releases of a prefix."""
    patterns = ("cann", "ascend-toolkit/latest", "ascend-toolkit/set_env.sh", "nnal/*.sh", "nnal/*/latest")
    paths = [path for pattern in (*patterns, "nnal/*/set_env.sh") for path in glob.glob(f"{root}/{pattern}")]
    aliases = glob.glob(f"{root}/ascend-toolkit/[0-9]*")
    return paths + [path for path in aliases if os.path.islink(path) and os.path.realpath(path) == home]


def list_files(root: str, tops: list[str], *, vet: bool = False) -> Listing:
    """With `vet`, root refuses anything that another account can write."""
    listing: Listing = {}
    vet = vet and os.geteuid() == 0
    start = len(root) + 1

    def note(path: str, info: os.stat_result) -> None:
        if vet and others_can_write(info):
            raise untrusted_error(path)
        listing[path[start:]] = [info.st_size, int(info.st_mtime)] if stat.S_ISREG(info.st_mode) else None

    for top in filter(os.path.lexists, tops):
        note(top, os.lstat(top))
        if os.path.isdir(top) and not os.path.islink(top):
            for entry in walk(top):
                note(entry.path, entry.stat(follow_symlinks=False))
    return listing


class Manifest:
    def __init__(self, prefix: Prefix, version: str, home: str) -> None:
        self._root, self._version, self._home = prefix.root, version, home
        self.path = f"{prefix.manifests}/release-{version}.json"
        stored = json.loads(read_text(self.path) or "{}")
        self.files: Listing = stored.get("files", {})
        self._users_files: Listing = stored.get("users_files", {})

    def on_disk(self, *, vet: bool = False) -> Listing:
        tops = release_trees(self._root, self._home, self._version) + shared_paths(self._root, self._home)
        return list_files(self._root, tops, vet=vet)

    def note_users_files(self) -> None:
        """Before an installer runs in a finished release."""
        on_disk = self.on_disk()
        self._users_files = {path: stamp for path, stamp in on_disk.items() if self.files.get(path, 0) != stamp}
        self._save()

    def note_installed_files(self) -> None:
        on_disk = self.on_disk(vet=True)
        for path, stamp in self._users_files.items():
            if on_disk.get(path, 0) == stamp:
                del on_disk[path]
                on_disk.update({path: self.files[path]} if path in self.files else {})
        self.files = on_disk
        self._save()

    def _save(self) -> None:
        write_text(self.path, json.dumps({"format": FORMAT, "files": self.files, "users_files": self._users_files}))
