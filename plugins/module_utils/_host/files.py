"""Small file operations that survive a crash."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
from typing import Iterator

from .._model.records import parse_record

MAX_RECORD_BYTES = 1 << 16


def read_text(path: str, limit: int = -1) -> str | None:
    """None unless it is a readable regular file. Bytes and line ends come back unchanged when written."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
            return file.read(limit)
    except OSError:
        return None


def read_record(path: str, separator: str = "=") -> dict[str, str]:
    return parse_record(read_text(path, MAX_RECORD_BYTES) or "", separator)


def list_folder(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except OSError:
        return []


def has_content(path: str) -> bool:
    try:
        return os.stat(path).st_size > 0
    except OSError:
        return False


def stamp_of(path: str) -> str:
    """Changes whenever the file's content does."""
    info = os.stat(path)
    return f"{info.st_ino}:{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def ancestors(path: str) -> list[str]:
    """From `/` down to the path itself."""
    parts = path.rstrip("/").split("/")
    return ["/".join(parts[:count]) or "/" for count in range(1, len(parts) + 1)]


def nearest_existing(path: str) -> str:
    return next(folder for folder in reversed(ancestors(path)) if os.path.exists(folder))


def is_noexec(path: str) -> bool:
    return bool(os.statvfs(path).f_flag & os.ST_NOEXEC)


def walk(top: str) -> Iterator[os.DirEntry[str]]:
    """Everything below `top`, each folder before its content. Links are not followed."""
    folders = [top]
    while folders:
        with os.scandir(folders.pop()) as listing:
            entries = list(listing)
        for entry in entries:
            yield entry
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)


def write_beside(path: str, text: str, mode: int) -> str:
    """Write the file's next content under a hidden name, and return that name for `os.replace`."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = temporary_name(path)
    remove(temporary)
    try:
        with open(temporary, "x", encoding="utf-8", errors="surrogateescape", newline="") as file:
            os.fchmod(file.fileno(), mode)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        remove(temporary)
        raise OSError(error.errno, error.strerror, path) from None
    return temporary


def write_text(path: str, text: str, mode: int = 0o644) -> None:
    os.replace(write_beside(path, text, mode), path)


def point_link(link: str, target: str) -> None:
    os.makedirs(os.path.dirname(link), exist_ok=True)
    temporary = temporary_name(link)
    with writable(os.path.dirname(link)):
        remove(temporary)
        os.symlink(target, temporary)
        os.replace(temporary, link)


@contextlib.contextmanager
def writable(folder: str) -> Iterator[None]:
    """The vendor leaves many folders at 550, even for their owner."""
    mode = stat.S_IMODE(os.stat(folder).st_mode)
    os.chmod(folder, mode | stat.S_IWUSR)
    try:
        yield
    finally:
        os.chmod(folder, mode)


def remove(path: str) -> None:
    """Remove a file, a link or a tree. No link is followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    if os.geteuid():
        os.chmod(path, 0o700)
        for entry in walk(path):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
    shutil.rmtree(path)


def remove_if_empty(*folders: str) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def temporary_name(path: str) -> str:
    folder, name = os.path.split(path)
    return f"{folder}/.{name}.npuops-new"
