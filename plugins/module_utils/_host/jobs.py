"""Work that outlives the connection that started it, and the lock that lets one run at a time change a prefix."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import select
import time
from typing import Any, Callable, Iterator

from .files import list_folder, remove, remove_if_empty
from .results import failure

STATUS_BYTES = 16 << 10  # taken at the start, so that a full disk can still be reported
PROGRESS_SECONDS = 10
_UNREAD_RESULT_SECONDS = 24 * 3600


def is_locked(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return not _try_lock(file.fileno(), fcntl.LOCK_SH)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return False


@contextlib.contextmanager
def locked(path: str, waiting: Callable[[str], None]) -> Iterator[None]:
    """The kernel drops the lock when its holder dies. Only the owner may open the file, or anyone could hold it."""
    while True:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            if not _try_lock(descriptor, fcntl.LOCK_EX):
                waiting("waiting for another run to finish")
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.fstat(descriptor).st_nlink:  # or the last holder removed it
                yield
                return
        finally:
            os.close(descriptor)


class Job:
    """A detached process with a status file, which it keeps locked while it lives."""

    def __init__(self, folder: str, name: str) -> None:
        self._folder, self._path = folder, f"{folder}/{name}"

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def run(self, work: Callable[[Callable[[str], None]], dict[str, Any]]) -> dict[str, Any]:
        """Start the work unless it is under way. Returns its result, or after a while its progress."""
        descriptor = os.open(self._path, os.O_RDONLY) if self.exists() else self._start(work)
        try:
            deadline = time.monotonic() + PROGRESS_SECONDS
            while not _try_lock(descriptor, fcntl.LOCK_SH):
                if time.monotonic() > deadline:
                    return {"running": _read_status(descriptor).get("step", "working")}
                time.sleep(0.01)
            status = _read_status(descriptor)
        finally:
            os.close(descriptor)
        if _caller_listens():
            remove(self._path)
            remove_if_empty(self._folder)
        killed = f"The run on the host was killed during this step: {status.get('step')}. Run again to finish it."
        return status.get("result") or {"failed": True, "msg": killed}

    def _start(self, work: Callable[[Callable[[str], None]], dict[str, Any]]) -> int:
        self._forget_dead_jobs()
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        writer = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            fcntl.flock(writer, fcntl.LOCK_EX)
            _write_status(writer, {"step": "starting"})
            reader = os.open(self._path, os.O_RDONLY)
            if os.fork() == 0:
                _work_detached(work, writer)
        except OSError as error:
            remove(self._path)
            raise OSError(error.errno, error.strerror, self._folder) from None
        finally:
            os.close(writer)
        return reader

    def _forget_dead_jobs(self) -> None:
        for name in list_folder(self._folder):
            with contextlib.suppress(FileNotFoundError), open(f"{self._folder}/{name}", "rb") as file:
                if _try_lock(file.fileno(), fcntl.LOCK_SH):
                    stale = time.time() - os.fstat(file.fileno()).st_mtime > _UNREAD_RESULT_SECONDS
                    if stale or "step" in _read_status(file.fileno()):
                        remove(file.name)


def _work_detached(work: Callable[[Callable[[str], None]], dict[str, Any]], status: int) -> None:
    try:
        os.setsid()
        os.chdir("/")
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)
        try:
            _write_status(status, {"result": work(lambda step: _write_status(status, {"step": step}))})
        except Exception as error:
            os.ftruncate(status, STATUS_BYTES)
            _write_status(status, {"result": failure(error)})
    finally:
        os._exit(0)  # Ansible's own clean-up belongs to the parent


def _caller_listens() -> bool:
    """After a dropped connection this module lives on, and must leave the result for the call that reconnects."""
    output = select.poll()
    output.register(1, select.POLLERR | select.POLLHUP)
    return not output.poll(0)


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _write_status(descriptor: int, status: dict[str, Any]) -> None:
    data, offset = json.dumps(status).encode().ljust(STATUS_BYTES), 0
    while offset < len(data):
        offset += os.pwrite(descriptor, data[offset:], offset)


def _read_status(descriptor: int) -> dict[str, Any]:
    try:
        return json.loads(os.pread(descriptor, os.fstat(descriptor).st_size, 0))
    except ValueError:  # caught in the middle of a write
        return {}
